#pragma once

#include <optional>
#include <string>
#include <string_view>

// What is slow to work out about a network, kept in cache_folder() for later runs. No result
// depends on it, so a folder that cannot be used only costs time.
namespace earmark::neural {

/// Nothing for an entry that is missing or damaged.
std::optional<std::string> find_cached(const std::string& key);
void keep_cached(const std::string& key, std::string_view bytes);

}  // namespace earmark::neural
