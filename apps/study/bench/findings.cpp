#include "apps/study/bench/findings.hpp"

#include <nlohmann/json.hpp>

#include "apps/report/table.hpp"
#include "nodes/loading.hpp"

namespace earmark::bench {
namespace {

using Shares = std::vector<std::pair<std::string, double>>;

/// A run's figures as they are reported.
struct Figures {
  Figures(const Timings& findings, const Measurement& run)
      : real_time(findings.workload.audio_s / run.wall_s),
        speed_up(findings.runs.front().wall_s / run.wall_s),
        efficiency(speed_up * findings.runs.front().threads / run.threads),
        peak_bytes(run.peak_bytes - std::min(run.peak_bytes, findings.workload.held_bytes)) {
    const double thread_s = run.threads * run.wall_s;
    serial = run.serial_s() / thread_s;
    locked = run.locked_s / thread_s;
    between = 1 - serial - locked;
    for (const graph::Node& node : findings.work.system.pipeline.nodes) {
      const auto timed = run.node_s.find(node.name);
      if (timed == run.node_s.end()) continue;
      between -= nodes.emplace_back(node.name, timed->second / thread_s).second;
    }
  }

  double real_time;
  double speed_up;
  double efficiency;
  std::size_t peak_bytes;
  // Shares of all the threads' time, which add up to one.
  Shares nodes;
  double serial = 0;
  double locked = 0;
  double between = 0;
};

std::string percent_text(double share, int decimals) {
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

report::Table speed_table(const Timings& findings) {
  const graph::Job& job = findings.workload.job;
  report::Table table{
      fmt::format("{}: {:.1f} minutes of audio in {} segments", build_description(),
                  findings.workload.audio_s / 60, job.segments.size()),
      {"threads", "seconds", "x real time", "speed-up", "efficiency", "peak MB", "output hash"}};
  if (has_trials(findings.work.system.pipeline)) {
    table.title += fmt::format(", {} models, {} trials", job.models.size(), job.trials.size());
  }
  for (const Measurement& run : findings.runs) {
    const Figures figures(findings, run);
    table.rows.push_back({std::to_string(run.threads), fmt::format("{:.2f}", run.wall_s),
                          fmt::format("{:.0f}", figures.real_time),
                          fmt::format("{:.2f}", figures.speed_up),
                          percent_text(figures.efficiency, 0),
                          std::to_string(figures.peak_bytes / 1'000'000), run.hash.substr(0, 16)});
  }
  return table;
}

report::Table share_table(const Timings& findings) {
  const Measurement& run = findings.runs.front();
  const Figures figures(findings, run);
  report::Table table{
      fmt::format("Where the time goes on {} thread{}", run.threads, run.threads == 1 ? "" : "s"),
      {"node", "share"}};
  Shares shares = figures.nodes;
  shares.insert(shares.end(), {{"(serial)", figures.serial},
                               {"(under locks)", figures.locked},
                               {"(between nodes)", figures.between}});
  for (const auto& [name, share] : shares) table.rows.push_back({name, percent_text(share, 2)});
  return table;
}

}  // namespace

std::string text_of(const Timings& findings) {
  std::string text = text_of(speed_table(findings)) + "\n" + text_of(share_table(findings));
  if (const auto& simulation = findings.simulation) {
    text += fmt::format("\nSimulation of {} threads, with nodes that wait: {} efficiency\n",
                        simulation->threads, percent_text(simulation->efficiency(), 1));
  }
  return text;
}

std::string json_of(const Timings& findings) {
  using Json = nlohmann::ordered_json;
  const graph::Job& job = findings.workload.job;
  const bool with_trials = has_trials(findings.work.system.pipeline);
  std::string lines;
  for (const Measurement& run : findings.runs) {
    const Figures figures(findings, run);
    Json row{{"threads", run.threads},
             {"simulated", false},
             {"build", build_description()},
             {"audio_s", findings.workload.audio_s},
             {"segments", job.segments.size()},
             {"models", with_trials ? job.models.size() : 0},
             {"trials", with_trials ? job.trials.size() : 0},
             {"wall_s", run.wall_s},
             {"cpu_s", run.cpu_s},
             {"times_real_time", figures.real_time},
             {"speed_up", figures.speed_up},
             {"efficiency", figures.efficiency},
             {"peak_bytes", figures.peak_bytes},
             {"hash", run.hash},
             {"serial_share", figures.serial},
             {"lock_share", figures.locked},
             {"between_nodes_share", figures.between}};
    for (const auto& [name, share] : figures.nodes) row["node_shares"][name] = share;
    lines += row.dump() + "\n";
  }
  if (const auto& simulation = findings.simulation) {
    const Json row{{"threads", simulation->threads},         {"simulated", true},
                   {"slowdown", simulation->slowdown},       {"wall_s", simulation->wall_s},
                   {"efficiency", simulation->efficiency()}, {"hash", simulation->hash}};
    lines += row.dump() + "\n";
  }
  return lines;
}

}  // namespace earmark::bench
