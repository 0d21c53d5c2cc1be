#include "apps/search/scan/hits.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "nodes/numeric/random.hpp"

namespace earmark::scan {
namespace {

constexpr auto firm = scoring::Verdict::match;

std::string text_of_hits(const std::vector<Hit>& hits) {
  std::string text;
  for (const Hit& hit : hits) text += HitFormat(HitFormat::Kind::tsv, true).line("f", hit);
  return text;
}

}  // namespace

TEST_CASE("a speaker's turns join across a short pause, but not across sides or other speakers") {
  CHECK(text_of_hits(HitJoiner().add({{"a", 0, 6, 8, 2, firm},
                                      {"a", 0, 0, 5, 1, firm},
                                      {"a", 1, 4, 7, 1, firm},
                                      {"b", 0, 8, 9, 1, firm},
                                      {"a", 0, 9, 10, 1, firm},
                                      {"a", 0, 13, 14, 1, firm}},
                                     HUGE_VAL)) ==
        "a\tf\tA\t0\t8\t2\tmatch\na\tf\tB\t4\t7\t1\tmatch\nb\tf\tA\t8\t9\t1\tmatch\n"
        "a\tf\tA\t9\t10\t1\tmatch\na\tf\tA\t13\t14\t1\tmatch\n");
}

TEST_CASE("hits are the same whether their turns come all at once or stretch by stretch") {
  numeric::Random random(3);
  HitJoiner joiner;
  std::vector<Hit> all;
  std::string streamed;
  for (int edge_s = 20; edge_s <= 4000; edge_s += 20) {
    std::vector<Hit> turns;
    for (const int side : {0, 1}) {
      for (double start_s = edge_s - 20 + random.uniform(0, 3); start_s < edge_s;) {
        const double end_s = std::min<double>(edge_s, start_s + random.uniform(1, 9));
        turns.push_back({random.below(4) == 0 ? "a" : "b", side, start_s, end_s, start_s, firm});
        start_s = end_s + random.uniform(0, 3);
      }
    }
    all.insert(all.end(), turns.begin(), turns.end());
    streamed += text_of_hits(joiner.add(turns, edge_s));
  }
  CHECK(streamed.size() > 10'000);
  CHECK(streamed + text_of_hits(joiner.add({}, HUGE_VAL)) ==
        text_of_hits(HitJoiner().add(all, HUGE_VAL)));
}

}  // namespace earmark::scan
