#include <algorithm>

#include "apps/cli/trial_options.hpp"
#include "graph/subsystem.hpp"
#include "nodes/export/exporter.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

bool can_be_written(const graph::Node& node) {
  return node.scope() == graph::Scope::segment &&
         std::ranges::count(exports::formats, node.type->output->name,
                            &exports::Format::value_name) > 0;
}

/// --node, which names an output or a node, or else the only output that can be written.
std::size_t node_to_write(const graph::Pipeline& pipeline, const Arguments& arguments) {
  std::map<std::string, std::size_t> candidates;
  for (const auto& [name, node] : pipeline.outputs) {
    if (can_be_written(pipeline.nodes[node])) candidates.emplace(name, node);
  }
  if (!arguments.has("node") && candidates.size() == 1) return candidates.begin()->second;
  for (std::size_t node = 0; node < pipeline.nodes.size(); ++node) {
    if (can_be_written(pipeline.nodes[node])) candidates.emplace(pipeline.nodes[node].name, node);
  }
  const std::string wanted = arguments.text("node");
  if (candidates.contains(wanted)) return candidates.at(wanted);
  std::vector<std::string> names;
  names.reserve(candidates.size());
  for (const auto& candidate : candidates) names.push_back(candidate.first);
  if (names.empty()) graph::fail("no node of the pipeline gives speech, features or embeddings");
  if (wanted.empty()) graph::fail("say with --node which to write: {}", graph::join(names));
  graph::fail("--node is '{}', which gives no speech, features or embedding; {}", wanted,
              graph::suggest(wanted, names));
}

bool names_a_pipeline(const std::string& word) {
  return word.ends_with(".toml") ||
         (std::ranges::count(builtin_pipeline_names(), word) > 0 && !std::filesystem::exists(word));
}

/// Takes PIPELINE off the front of `paths`, if it is there.
graph::System system_to_run(const Runner& runner, std::vector<std::string>& paths) {
  const Arguments& arguments = runner.arguments();
  const auto shortened = [&](const graph::Pipeline& pipeline) {
    return graph::pipeline_up_to(pipeline, node_to_write(pipeline, arguments), standard_nodes());
  };
  if (arguments.has("system") && !names_a_pipeline(paths.front())) {
    graph::System system = runner.system();
    system.pipeline = shortened(system.pipeline);
    return system;
  }
  const std::string name = paths.front();
  paths.erase(paths.begin());
  const graph::Pipeline pipeline = shortened(load_pipeline(name, arguments.all("set")));
  const auto is_trained = [](const graph::Node& node) { return node.type->fit != nullptr; };
  if (std::ranges::none_of(pipeline.nodes, is_trained)) return graph::untrained_system(pipeline);
  const std::string lender = arguments.text("system", is_builtin_system(name) ? name : "");
  const auto system = graph::with_parts_of(load_system(lender), pipeline);
  if (system) return *system;
  graph::fail(
      "{} has nodes that need training, and {} was not trained with them; give the --system that "
      "'earmark train' wrote, and leave out PIPELINE",
      name, lender.empty() ? "the starter system" : lender);
}

/// --format, or else the one that --out ends like, or else the first that holds the node's value.
exports::Format format_to_write(const graph::Node& node, const Arguments& arguments) {
  std::vector<exports::Format> fitting;
  std::vector<std::string> names;
  for (const exports::Format& format : exports::formats) {
    if (format.value_name != node.type->output->name) continue;
    // A name ending in .txt does not say that it is for Audacity.
    if (!arguments.has("format") && format.kind != exports::Format::Kind::audacity &&
        arguments.text("out").ends_with(format.ending)) {
      return format;
    }
    fitting.push_back(format);
    names.emplace_back(format.name);
  }
  return fitting[arguments.choice("format", names)];
}

ExitStatus run_over_audio(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  std::vector<std::string> paths = arguments.positional;
  const graph::System system = system_to_run(runner, paths);
  if (paths.empty()) graph::fail("missing PATH; usage: earmark run PIPELINE PATH... [options]");
  const api::WalkOptions walk{60 * arguments.number("part-minutes", 60, 0.1, 240),
                              runner.resources()};
  const graph::Node& node = system.pipeline.nodes[system.pipeline.outputs.begin()->second];
  const exports::Format format = format_to_write(node, arguments);
  exports::Exporter exporter(
      {format, arguments.text("out", "-"), arguments.text("scp"), arguments.has("force")},
      node.name, arguments.text("keys"), runner);
  bool found_audio = false;
  api::run_pipeline(
      system, paths,
      [&](const api::Piece& piece) {
        found_audio = true;
        if (!arguments.has("out")) runner.clear_bar();
        exporter.add(piece);
      },
      walk);
  if (!found_audio) graph::fail("found no audio in {}", graph::join(paths));
  exporter.commit();
  if (exporter.key_count() == 0) return tally_failures(runner, "nothing was written");
  runner.note(fmt::format("Wrote the {} of {} as {}", format.value_name,
                          graph::counted(exporter.key_count(), "recording"), format.name));
  return tally_failures(runner, "the output leaves out what failed");
}

}  // namespace

Command run_command() {
  using Role = Option::Role;
  return {
      .name = "run",
      .summary =
          "Write the speech activity, features or embeddings of files, folders and archives.\n"
          "PIPELINE is speech, features, another built-in name or a file. Leave it out to run the\n"
          "pipeline of a --system.",
      .positional = "PIPELINE PATH...",
      .min_positional = 1,
      .example = "earmark run features calls --out feats.ark",
      .options = with_run_options(
          {{"format", "FORMAT",
            "for speech rttm, segments or audacity; for features ark, npy or htk; for "
            "embeddings ark or npy (default: as --out ends, or the first)"},
           {"out", "PATH",
            "a file, or a folder for audacity, npy and htk (default: standard output)",
            Role::output},
           {"scp", "FILE", "an ark file's index (default: beside it)", Role::output},
           {"keys", "FILE", "write each key's path, side and start as TSV", Role::output},
           {"force", "", "replace files in the --out folder that hold something else"},
           {"node", "NAME", "the node to write (default: the pipeline's output)"},
           {"part-minutes", "N", "take longer recordings in parts of this length (60)"},
           system_option()}),
      .run = with_runner<run_over_audio>};
}

}  // namespace earmark::cli
