#pragma once

#include <map>
#include <string>
#include <string_view>

namespace earmark {

/// The files of pipelines/ that are compiled into the library, by name.
std::map<std::string, std::string_view> builtin_files();

}  // namespace earmark
