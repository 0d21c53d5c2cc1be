#include "tests/graph/meter_nodes.hpp"

#include <cmath>
#include <random>

#include "graph/node.hpp"
#include "graph/training.hpp"

namespace earmark::testing {
namespace {

using graph::Scope;
using graph::Spec;

struct Reading {
  static constexpr std::string_view port_name = "reading";
  double value = 0;
  void fields(auto& visit) { visit(value); }
};

struct Level {
  static constexpr std::string_view port_name = "level";
  double value = 0;
  void fields(auto& visit) { visit(value); }
};

struct ParseReading {
  static void describe(Spec& spec) { spec.node("reading.parse", Scope::segment, "Reads text."); }
  Reading operator()(const graph::Segment& segment, graph::Notes& notes) const {
    ++readings_parsed();
    const auto& text = std::any_cast<const std::string&>(segment.source);
    if (text == "smudged") graph::fail("cannot be read");
    if (text.ends_with('?')) notes.add("is an estimate");
    return {std::stod(text)};
  }
};

struct ScaleReading {
  struct Options {
    double factor = 2;
  };
  static void describe(Spec& spec, Options& options) {
    spec.node("reading.scale", Scope::segment, "Multiplies.");
    spec.inputs({"reading"});
    spec.option("factor", options.factor, {0, 100}, "By how much.");
  }
  Options options;
  graph::Shared<Reading> operator()(const Reading& reading) const {
    if (options.factor == 1) return nullptr;
    return std::make_shared<Reading>(Reading{reading.value * options.factor});
  }
};

struct OffsetReading {
  struct Options {
    int add = 1;
  };
  static void describe(Spec& spec, Options& options) {
    spec.node("reading.offset", Scope::segment, "Adds.");
    spec.inputs({"reading"});
    spec.option("add", options.add, {0, 100}, "How much.");
  }
  Options options;
  Reading operator()(Reading reading) const { return {reading.value + options.add}; }
};

struct CentreReading {
  struct Options {
    bool negate = false;
  };
  using Trained = Level;
  static void describe(Spec& spec, Options& options) {
    spec.node("reading.centre", Scope::segment, "Subtracts the training mean.");
    spec.inputs({"reading"});
    spec.option("negate", options.negate, "Flip the sign.").after_training();
  }
  static Level fit(const Options& /*options*/, const graph::Examples& examples) {
    double sum = 0;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      sum += examples.load(i).get<Reading>("reading").value;
    }
    return {sum / static_cast<double>(examples.size())};
  }
  Options options;
  std::shared_ptr<const Level> mean;
  Reading operator()(Reading reading) const {
    return {(reading.value - mean->value) * (options.negate ? -1 : 1)};
  }
};

struct RecentreReading : CentreReading {
  RecentreReading(Options given, std::shared_ptr<const Level> part)
      : CentreReading{given, std::move(part)} {}
  static void describe(Spec& spec, Options& options) {
    CentreReading::describe(spec, options);
    spec.type = "reading.recentre";
  }
  static Level refit(const Options& options, const Level& /*before*/,
                     const graph::Examples& examples) {
    return fit(options, examples);
  }
};

struct StartMeter {
  static void describe(Spec& spec) {
    spec.node("meter.start", Scope::model, "The mean of the first readings.");
    spec.inputs({"readings"});
  }
  Level operator()(graph::Each<Reading> readings) const {
    double sum = 0;
    for (std::size_t i = 0; i < readings.size(); ++i) sum += readings[i].value;
    return {sum / static_cast<double>(readings.size())};
  }
};

struct MeterGap {
  static void describe(Spec& spec) {
    spec.node("meter.gap", Scope::trial, "A reading less the usual level.");
    spec.inputs({"level", "reading"});
  }
  Reading operator()(Level level, Reading reading) const { return {reading.value - level.value}; }
};

struct SmallGate {
  struct Options {
    double limit = 1;
  };
  static void describe(Spec& spec, Options& options) {
    spec.node("gate.small", Scope::trial, "Opens for small gaps.");
    spec.inputs({"gap"});
    spec.option("limit", options.limit, {0, 1000}, "The largest gap.");
  }
  Options options;
  graph::Weight operator()(Reading gap) const {
    return {std::abs(gap.value) <= options.limit ? 0.5 : 0};
  }
};

struct LearntGate {
  struct Options {};
  using Trained = Level;
  static void describe(Spec& spec, Options& /*options*/) {
    spec.node("gate.learnt", Scope::trial, "Opens up to the largest gap of a target.");
    spec.inputs({"gap"});
  }
  static Level calibrate(const Options& /*options*/, const graph::Development& development) {
    double limit = 0;
    for (const auto& trial : development.run(graph::Feedback::off, {})) {
      if (trial.is_target) limit = std::max(limit, trial.inputs.get<Reading>("gap").value);
    }
    return {limit};
  }
  LearntGate(Options /*options*/, const std::shared_ptr<const Level>& limit) {
    if (!limit) graph::fail("is not calibrated");
    gate.options.limit = limit->value;
  }
  SmallGate gate;
  graph::Weight operator()(Reading gap) const { return gate(gap); }
};

struct LearnMeter {
  static void describe(Spec& spec) {
    spec.node("meter.learn", Scope::trial, "Moves the level towards a reading.");
    spec.inputs({"level", "reading", "weight"});
  }
  Level operator()(Level level, Reading reading, graph::Weight weight) const {
    return {level.value + weight.value * (reading.value - level.value)};
  }
};

template <class... Nodes>
graph::Registry registry_of() {
  graph::Registry registry;
  (registry.add(graph::node_type<Nodes>()), ...);
  return registry;
}

}  // namespace

const graph::Registry& meter_nodes() {
  static const graph::Registry registry =
      registry_of<ParseReading, ScaleReading, OffsetReading, CentreReading, RecentreReading,
                  StartMeter, MeterGap, SmallGate, LearntGate, LearnMeter>();
  return registry;
}

std::atomic<int>& readings_parsed() {
  static std::atomic<int> count = 0;
  return count;
}

graph::Segment reading(const std::string& text) {
  return {.name = "reading " + text, .source = text, .identity = text};
}

graph::System meter_system(const std::vector<std::string>& overrides, std::string_view text) {
  return graph::train(graph::parse_pipeline(text, "meters.toml", meter_nodes(), overrides),
                      std::vector{reading("4"), reading("16")});
}

graph::Job random_meter_job(std::uint64_t seed, std::size_t segments, std::size_t models,
                            std::size_t trials) {
  std::mt19937_64 random(seed);
  const auto any_segment = [&] { return static_cast<graph::SegmentId>(random() % segments); };
  graph::Job job;
  for (std::size_t i = 0; i < segments; ++i) {
    job.segments.push_back(
        reading(i % 17 == 16 ? "smudged" : fmt::format("{}.{:04}", random() % 100, i)));
  }
  for (std::size_t i = 0; i < models; ++i) {
    job.models.push_back({.name = std::to_string(i), .enrolment = {any_segment()}});
    if (i % 3 == 0) job.models.back().enrolment.push_back(any_segment());
  }
  for (std::size_t i = 0; i < trials; ++i) {
    job.trials.push_back(
        {static_cast<graph::ModelId>(random() % models), any_segment(), random() % 4 == 0});
  }
  return job;
}

}  // namespace earmark::testing
