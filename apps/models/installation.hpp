#pragma once

#include <filesystem>
#include <string>

#include "apps/models/catalogue.hpp"
#include "graph/observer.hpp"

// Puts networks in the models folder. A file appears there whole and checked, or not at all.
namespace earmark::models {

std::filesystem::path installed_path(const PinnedNetwork& network);

/// Why `file` does not compute what `network` does; empty if it does.
std::string fault_of(const PinnedNetwork& network, const std::filesystem::path& file);

/// $HF_ENDPOINT, or else the Hugging Face hub.
std::string hub_address();

/// Downloads the pinned file, and checks its size and SHA-256.
void install_from_hub(const PinnedNetwork& network, const std::string& hub,
                      graph::Observer& observer);

/// Copies any export of the network, which has its installed name or the hub's.
void install_from_folder(const PinnedNetwork& network, const std::filesystem::path& folder);

/// Removes the file, and returns whether there was one.
bool uninstall(const PinnedNetwork& network);

/// The built-in system for a new database: "neural" when its networks are installed, and otherwise
/// "starter".
std::string best_builtin_system();

}  // namespace earmark::models
