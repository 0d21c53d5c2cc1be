#include "apps/cli/command.hpp"
#include "apps/cli/console.hpp"
#include "apps/models/installation.hpp"
#include "apps/search/speakers/records.hpp"
#include "graph/error.hpp"
#include "graph/files.hpp"

namespace earmark::cli {
namespace {

using models::PinnedNetwork;

void get_networks(const Arguments& arguments, Console& console) {
  for (const PinnedNetwork& network : models::pinned_networks()) {
    const std::string path = models::installed_path(network);
    if (models::fault_of(network, path).empty()) {
      console.note(path + " is there already");
      continue;
    }
    if (arguments.has("from")) {
      models::install_from_folder(network, arguments.text("from"));
    } else {
      models::install_from_hub(network, models::hub_address(), console);
    }
    // This also compiles it, so that its first use is quick.
    const std::string fault = models::fault_of(network, path);
    if (!fault.empty()) {
      models::uninstall(network);
      graph::fail("{}", fault);
    }
    console.note(fmt::format("Installed {}: {}", path, network.credit));
  }
  console.note("New databases use the neural system; 'earmark speakers use neural' moves one over");
}

void list_networks(const Arguments& arguments, Console& console) {
  const speakers::RecordFormat format({"network", "state", "path", "credit"},
                                      arguments.has("json"));
  std::string text = format.header();
  for (const PinnedNetwork& network : models::pinned_networks()) {
    const std::filesystem::path path = models::installed_path(network);
    std::string state = "missing";
    if (exists(path)) {
      const std::string fault = models::fault_of(network, path);
      state = fault.empty() ? "ready" : "unusable";
      if (!fault.empty()) console.warn(fault);
    }
    text += format.line({network.name, state, path.string(), network.credit});
  }
  graph::write_file("-", text);
}

void remove_networks(const Arguments& /*arguments*/, Console& console) {
  for (const PinnedNetwork& network : models::pinned_networks()) {
    const std::string path = models::installed_path(network);
    console.note(models::uninstall(network) ? "Removed " + path : path + " was not there");
  }
}

ExitStatus manage_networks(const Arguments& arguments) {
  const std::vector<std::string> names{"get", "list", "remove"};
  const std::array actions{get_networks, list_networks, remove_networks};
  const std::string& name = arguments.positional[0];
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    graph::fail("unknown action '{}'; {}", name, graph::suggest(name, names));
  }
  if (arguments.positional.size() > 1 || (arguments.has("from") && name != "get")) {
    graph::fail("usage: earmark models get [--from DIR] | list | remove");
  }
  Console console(arguments.has("quiet"));
  actions.at(found - names.begin())(arguments, console);
  return ExitStatus::done;
}

}  // namespace

Command models_command() {
  return {.name = "models",
          .summary =
              "Download, list or remove the neural system's two networks.\n"
              "They are kept in $EARMARK_MODELS, or else in ~/.local/share/earmark/models.\n\n"
              "  get     download them from the Hugging Face hub, or from $HF_ENDPOINT (34 MB)\n"
              "  list    say where they are, and whether they work\n"
              "  remove  delete them",
          .positional = "ACTION",
          .min_positional = 1,
          .example = "earmark models get",
          .options = {{"from", "DIR", "copy them from this folder, and download nothing"},
                      {"json", "", "list a JSON object a line, not TSV"},
                      {"quiet", "", "print only results and failures"}},
          .run = manage_networks};
}

}  // namespace earmark::cli
