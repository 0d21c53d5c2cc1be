#include "nodes/lists/score_file.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "nodes/lists/table_cell.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::lists {
namespace {

using scoring::Verdict;

std::string awkward_name(std::mt19937& random) {
  const std::vector<std::string> parts{"a",  "t",  "x41", "é",    " ",       "\t", "\n",
                                       "\r", "\\", "'",   "=",    "-",       "@",  "\"",
                                       "#",  ",",  ";",   "\x1b", "\xC2\xA0"};
  std::string name;
  for (int left = 1 + random() % 5; left > 0; --left) name += parts[random() % parts.size()];
  return name;
}

std::string two_rows(ScoreFormat format) {
  std::string text;
  ScoreWriter writer({format, true}, [&](std::string_view part) { text += part; });
  writer.write({"M1", "x", Side::b, Gender::female, true}, 1.25, Verdict::match, 0.5);
  writer.write({"M2", "y"}, NAN, Verdict::match, 1);
  writer.flush();
  return text;
}

}  // namespace

TEST_CASE("each format has its columns, and its mark of a failed trial") {
  CHECK(two_rows(ScoreFormat::tsv) ==
        "model\tsegment\tside\tscore\tdecision\tgender\tweight\n"
        "M1\tx\tb\t1.25\tmatch\tf\t0.5\nM2\ty\t\t\tfailed\t\t0\n");
  CHECK(two_rows(ScoreFormat::nist) ==
        "1conv4w u 1conv4w f M1 x b t 1.25\n1conv4w u 1conv4w - M2 y a f -1000000000\n");
  CHECK(two_rows(ScoreFormat::kaldi) == "M1 x:b 1.25\nM2 y -1000000000\n");
  for (const auto format : {ScoreFormat::tsv, ScoreFormat::nist, ScoreFormat::kaldi}) {
    const ScoreList read = parse_scores({"scores", two_rows(format)});
    CHECK(read.scores == std::vector{1.25, -HUGE_VAL});
    CHECK(read.list.trials[0].side == Side::b);
    CHECK(read.verdicts == (format == ScoreFormat::kaldi
                                ? std::vector<Verdict>()
                                : std::vector{Verdict::match, Verdict::failed}));
  }
}

TEST_CASE("any name and score reads back exactly") {
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    const std::string model = awkward_name(random);
    const std::string segment = awkward_name(random);
    const double score = std::ldexp(random() - 2e9, -static_cast<int>(random() % 70)) / 7;
    std::string text;
    ScoreWriter writer({static_cast<ScoreFormat>(round % 3)},
                       [&](std::string_view part) { text += part; });
    writer.write({model, segment}, score, Verdict::unsure);
    writer.flush();
    INFO(text);
    const ScoreList read = parse_scores({"scores", text});
    REQUIRE(read.list.models[0] == model);
    REQUIRE(read.list.segments[0] == segment);
    REQUIRE(read.scores == std::vector{score});
  }
}

TEST_CASE("a cell stays text in a spreadsheet, and ordinary cells stay as they are") {
  CHECK(table_cell("=SUM(A1)") == "'=SUM(A1)");
  CHECK(table_cell("a\tb\n") == "'a\\tb\\n");
  CHECK(table_cell("calls\\new é.wav") == "calls\\new é.wav");
  CHECK(cell_text("'til dawn") == "'til dawn");
}

TEST_CASE("names that are not UTF-8 are written as UTF-8, and stay apart") {
  CHECK(table_cell("caf\xE9") == "'caf\\xe9");
  CHECK(cell_text(table_cell("caf\xE9")) == "caf\xE9");
  CHECK(json_text("caf\xE9") == "'caf\\xe9");
  CHECK(json_text("'caf\\xe9") == "''caf\\\\xe9");
  CHECK(json_text("'caf\u00e9\t") == "'caf\u00e9\t");
}

TEST_CASE("other tools' scores are read, and damaged ones refused") {
  CHECK(parse_scores({"s", "1side n 1side m 7 abc t 2.5"}).list.segments[0] == "abc");
  CHECK(parse_scores({"s", "0.75 id1/a.wav id2/b.wav"}).scores[0] == 0.75);
  CHECK(parse_scores({"s", "modelid\tsegmentid\tside\tLLR\n1\tx\ta\t-3"}).scores[0] == -3);
  const auto error = [](const char* text) {
    return testing::error_of([&] { parse_scores({"s", text}); });
  };
  CHECK_HAS(error("m x 1\nm y nan"), "s:2: the score is 'nan'");
  CHECK_HAS(error("m x 1\nm y"), "s:2: 2 columns, but line 1 has 3");
  CHECK_HAS(error("model\tsegment\tscore\tdecision\nm\tx\t0.1"), "s:2: the decision is ''");
}

}  // namespace earmark::lists
