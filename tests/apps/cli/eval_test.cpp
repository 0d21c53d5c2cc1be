#include <doctest/doctest.h>

#include "tests/support/scratch.hpp"

namespace earmark::testing {
namespace {

void write_scores_and_key(const Scratch& scratch) {
  scratch.write("key", "m t1 target\nm t2 target\nm i1 nontarget\nm i2 nontarget\nm lost target\n");
  scratch.write("a.tsv",
                "model\tsegment\tside\tscore\tdecision\tweight\nm\ti1\ta\t0\tno-match\t0\n"
                "m\tt2\ta\t\tfailed\t0\nm\tt1\ta\t4\tmatch\t1\nm\ti2\ta\t1\tno-match\t0\n"
                "m\t<b>\ta\t9\tmatch\t1\n");
  scratch.write("b.txt", "m t1 2\nm t2 2\nm i1 0\nm i2 0\nm lost 2\n");
}

}  // namespace

TEST_CASE("eval compares score files, and says what failed or did not join") {
  const Scratch scratch;
  write_scores_and_key(scratch);
  const Outcome json = scratch.run("earmark eval a.tsv b.txt --key key --json");
  CHECK(json.status == 0);
  CHECK_HAS(json.out, R"("min_dcf":0.05,"min_dcf_normalised":0.5,"eer":0.5,)");
  CHECK_HAS(json.out, "}\n{\"label\":\"b.txt\"");
  CHECK_HAS(json.out, R"("actual_dcf":null)");
  CHECK_HAS(json.err, "a.tsv: 1 trial failed, counted as rejected");
  CHECK_HAS(json.err, "a.tsv:6: model m, segment <b>:a");
  CHECK_HAS(json.err, "key:5: model m, segment lost");
  const Outcome text = scratch.run("earmark eval a.tsv --key key --miss-cost 1 --target-prior 0.5");
  CHECK_HAS(text.out, " 0.2500 ");
  CHECK_HAS(text.out, "Score drift: a.tsv");
}

TEST_CASE("names that hold HTML stay text in the report and the plots") {
  const Scratch scratch;
  write_scores_and_key(scratch);
  REQUIRE(
      scratch.run("earmark eval a.tsv --key key --label '<b>&' --report r.html --plots p").status ==
      0);
  for (const char* file : {"r.html", "p/det.svg", "p/scores-1.svg", "p/drift-1.svg"}) {
    const std::string markup = scratch.read(file);
    CHECK_HAS(markup, "&#60;b&#62;&#38;");
    CHECK(markup.find("<b>") == std::string::npos);
    CHECK(markup.find("nan") == std::string::npos);
  }
}

TEST_CASE("eval refuses the wrong key, and never overwrites an input") {
  const Scratch scratch;
  write_scores_and_key(scratch);
  scratch.write("other", "x y target\n");
  CHECK_HAS(scratch.run("earmark eval b.txt --key other").err, "none of the trials is in the key");
  CHECK(scratch.run("cp b.txt det.svg; earmark eval det.svg --key key --plots .").status == 2);
  CHECK(scratch.read("det.svg") == scratch.read("b.txt"));
}

}  // namespace earmark::testing
