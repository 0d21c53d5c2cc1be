#pragma once

#include <optional>
#include <string>

namespace earmark::speakers {

/// A name as the database keeps it, so that two which look alike are one: in Unicode's composed
/// form (NFC), trimmed, and with one plain space for each run of spaces of any width. Nothing for
/// text that is not UTF-8.
std::optional<std::string> normalised_name(const std::string& name);

/// The same for a name that is to be stored. Throws for one that is empty or not UTF-8.
std::string new_name(const std::string& name);

}  // namespace earmark::speakers
