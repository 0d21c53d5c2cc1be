#pragma once

#include <filesystem>

// Where networks are kept. Each is empty for a user who has no home folder.
namespace earmark::neural {

/// $EARMARK_MODELS, or else earmark/models in the XDG data folder.
std::filesystem::path models_folder();

/// earmark in the XDG cache folder. It holds compiled networks, and may be deleted at any time.
std::filesystem::path cache_folder();

/// `file` if it exists, or else the file of that name in the models folder. Throws without either.
std::filesystem::path find_network(const std::filesystem::path& file);

}  // namespace earmark::neural
