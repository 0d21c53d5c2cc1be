#include "nodes/diarization/reuse.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "nodes/loading.hpp"
#include "nodes/registry.hpp"
#include "nodes/vectors/embedding.hpp"

namespace earmark::diarization {

TEST_CASE("a segment's embedding is the mean of the utterances in it, by their time in it") {
  const Talker talker{.turns = {{0, 40}},
                      .utterances = {{{{0, 3}}, {1, 0}}, {{{4, 6}, {7, 12}}, {0, 1}}}};
  const graph::Pipeline neural = load_pipeline("neural");
  const graph::Values values = reused_values(talker, {{0, 9}}, neural);
  const auto node = std::ranges::find(neural.nodes, "embedding", &graph::Node::name);
  REQUIRE(std::ranges::count(values, nullptr) == std::ssize(neural.nodes) - 1);
  const auto& embedding =
      *static_cast<const vectors::Embedding*>(values[node - neural.nodes.begin()].get());
  CHECK(embedding.values[0] == doctest::Approx(0.6));
  CHECK(embedding.values[1] == doctest::Approx(0.8));
  CHECK(embedding.speech_s == doctest::Approx(7));

  CHECK(reused_values(talker, {{11, 40}}, neural).empty());
  CHECK(reused_values({.turns = {{0, 9}}}, {{0, 9}}, neural).empty());
  CHECK(reused_values(talker, {{0, 9}}, load_pipeline("default")).empty());
}

TEST_CASE("overlapping talk is in nobody's segment") {
  const Diarization diarization{{{.turns = {{0, 10}}}, {.turns = {{4, 5}, {9, 15}}}}};
  const std::array<const void*, 2> ports{&diarization, nullptr};
  const graph::Value value =
      standard_nodes().find("diarization.segments")->make({}, nullptr)({.ports = ports.data()});
  const auto& segments = *static_cast<const Segments*>(value.get());
  CHECK(segments.talkers.at(0).at(0).turns == Turns{{0, 4}, {5, 9}});
  CHECK(segments.talkers.at(1).at(0).turns == Turns{{10, 15}});
  CHECK(segments.diarization.talkers == diarization.talkers);
}

}  // namespace earmark::diarization
