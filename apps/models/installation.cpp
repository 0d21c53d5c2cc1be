#include "apps/models/installation.hpp"

#include <algorithm>
#include <cstdlib>

#include "apps/models/download.hpp"
#include "graph/error.hpp"
#include "graph/failure.hpp"
#include "graph/files.hpp"
#include "nodes/neural/folders.hpp"
#include "nodes/neural/network.hpp"

namespace earmark::models {
namespace {

std::filesystem::path writable_path(const PinnedNetwork& network) {
  const std::filesystem::path folder = neural::models_folder();
  if (folder.empty()) graph::fail("there is no home folder; set EARMARK_MODELS to a folder");
  std::error_code reported_by_the_write;
  create_directories(folder, reported_by_the_write);
  return installed_path(network);
}

}  // namespace

std::filesystem::path installed_path(const PinnedNetwork& network) {
  return neural::models_folder() / network.name;
}

std::string fault_of(const PinnedNetwork& network, const std::filesystem::path& file) {
  if (!exists(file)) return file.string() + " is missing";
  const graph::Failure failure = graph::failure_of([&] {
    if (neural::Network(file, network.input).starts_response_with(network.response_start)) return;
    graph::fail("{} computes something else than {}", file.string(), network.credit);
  });
  return failure.message;
}

std::string hub_address() {
  const char* variable = std::getenv("HF_ENDPOINT");
  std::string address = variable == nullptr ? "" : variable;
  address.erase(address.find_last_not_of('/') + 1);
  return address.empty() ? "https://huggingface.co" : address;
}

void install_from_hub(const PinnedNetwork& network, const std::string& hub,
                      graph::Observer& observer) {
  constexpr std::size_t kilobyte = 1000;
  const std::string url =
      fmt::format("{}/{}/resolve/{}/{}", hub, network.repository, network.revision, network.file);
  graph::OutputFile output(writable_path(network));
  std::string bytes;
  const graph::Failure failure = graph::failure_of([&] {
    bytes = download(url, network.bytes, [&](std::size_t done) {
      observer.progress("kB of " + network.name, done / kilobyte, network.bytes / kilobyte);
    });
    if (bytes.size() != network.bytes) {
      graph::fail("it has {} bytes, and should have {}", bytes.size(), network.bytes);
    }
    if (const std::string found = sha256_of(bytes); found != network.sha256) {
      graph::fail("its SHA-256 is {}, and should be {}", found, network.sha256);
    }
  });
  if (failure) {
    graph::fail(
        "cannot get {} from {}: {}; try again, set HF_ENDPOINT to a mirror, or fetch that file "
        "elsewhere and give its folder to 'earmark models get --from'",
        network.name, url, failure.message);
  }
  output.write(bytes);
  output.commit();
}

void install_from_folder(const PinnedNetwork& network, const std::filesystem::path& folder) {
  const auto file = folder / (exists(folder / network.name) ? network.name : network.file);
  if (!exists(file)) {
    graph::fail("{} holds neither {} nor {}", folder.string(), network.name, network.file);
  }
  if (const std::string fault = fault_of(network, file); !fault.empty()) graph::fail("{}", fault);
  graph::write_file(writable_path(network), graph::read_file(file, SIZE_MAX));
}

bool uninstall(const PinnedNetwork& network) {
  return !neural::models_folder().empty() && remove(installed_path(network));
}

std::string best_builtin_system() {
  const auto is_installed = [](const PinnedNetwork& network) {
    std::error_code unreadable;
    return exists(installed_path(network), unreadable);
  };
  return std::ranges::all_of(pinned_networks(), is_installed) ? "neural" : "starter";
}

}  // namespace earmark::models
