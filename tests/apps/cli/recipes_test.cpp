#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "nodes/audio/load.hpp"
#include "nodes/lists/jobs.hpp"
#include "nodes/lists/segment_table.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

Outcome run_recipe(const Scratch& scratch, const std::string& name, const std::string& options) {
  return scratch.run(fmt::format("python3 -B '{}/pipelines/recipes/{}.py' {}",
                                 source_dir().string(), name, options));
}

void require_success(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
}

/// Twelve readers, each of Debian's voices at some speed, with two chapters of short utterances.
constexpr const char* make_librispeech = R"(set -e
  mkdir LibriSpeech; cd LibriSpeech
  echo ';ID  |SEX| SUBSET           |MINUTES| NAME' >SPEAKERS.TXT
  echo '9    | M | train-other-500  | 20.18 | |not|unpacked' >>SPEAKERS.TXT
  id=100
  for speed in 0.9 1 1.12; do for voice in allison:F june:F carlo:M ivr:M; do
    id=$((id + 1))
    echo "$id  | ${voice#*:} | dev-clean        | 8.00  | a reader" >>SPEAKERS.TXT
    for chapter in 1 2; do
      mkdir -p dev-clean/$id/$id$chapter
      sox -R -V1 $calls/${voice%:*}$chapter.wav $calls/${voice%:*}1$chapter.wav -t s16 - speed $speed rate 16k |
        sox -R -V1 -t s16 -r 16k -c 1 - dev-clean/$id/$id$chapter/$id-$id$chapter-%4n.flac \
          trim 0 1.5 : newfile : restart
    done
  done; done)";

const std::string small_corpus_options =
    " --call-seconds 3 --background-speakers 4 --dev-speakers 4 --eval-speakers 4";

/// The tree above, and in `corpus` what the recipe builds from it.
const Scratch& built_corpus() {
  static const Scratch scratch;
  if (!exists(scratch / "LibriSpeech")) {
    require_success(
        scratch.run("calls=" + (miniature() / "audio").string() + "; " + make_librispeech));
    require_success(run_recipe(scratch, "libricalls", ". --out corpus" + small_corpus_options));
  }
  return scratch;
}

/// The miniature corpus as the LDC and NIST lay theirs out: 2004 has one side to a file, and 2005
/// two, with its training and test data apart.
constexpr const char* make_sre = R"(set -e
  for call in $(cd $corpus/audio; ls *8.wav *9.wav *10.wav *11.wav); do
    mkdir -p 04/disc/data; sox -V1 $corpus/audio/$call -e u-law 04/disc/data/${call%.wav}.sph
  done
  mkdir -p 05train/data/speech 05test/data/speech
  for call in $(cd $corpus/audio; ls *12.wav *13.wav *14.wav *15.wav); do
    case $call in *12.wav) part=05train;; *) part=05test;; esac
    sox -V1 -M $corpus/audio/june0.wav $corpus/audio/$call -e u-law $part/data/speech/${call%.wav}.sph
  done
  for gender in female male; do
    if [ $gender = male ]; then own='/^carlo /!d'; else own='/^carlo /d'; fi
    mkdir -p 04/train/$gender 04/trials/$gender 05train/data/$gender 05test/doc/$gender
    for condition in 10sec 1side 8sides; do
      sed "$own; s/wav:A/sph/" $corpus/dev/1call.trn >04/train/$gender/$condition.trn
      sed "$own; s/ a$//" $corpus/dev/trials.ndx >04/trials/$gender/$condition-1side.ndx
    done
    for condition in 10sec4w 1conv4w 8conv4w; do
      sed "$own; s/wav:A/sph:B/" $corpus/eval/1call.trn >05train/data/$gender/$condition.trn
      sed "$own; s/ a$/ B\r/" $corpus/eval/trials.ndx >05test/doc/$gender/$condition-1conv4w.ndx
    done
  done)";

}  // namespace

TEST_CASE("the corpus recipe keeps its parts apart, and its key is true") {
  const std::filesystem::path corpus = built_corpus() / "corpus";
  std::map<std::string, graph::Labels> calls;
  std::map<std::string, std::string> part_of;
  for (const std::string part : {"background", "dev", "eval"}) {
    for (const graph::Segment& call : lists::load_recordings(corpus / (part + ".tsv"))) {
      calls[std::any_cast<audio::Source>(call.source).path] = call.labels;
      CHECK(part_of.try_emplace(call.labels.at("speaker"), part).first->second == part);
    }
  }
  CHECK(part_of.size() == 12);

  const auto job_of = [&](const std::string& enrolment) {
    const auto lists = corpus / "eval";
    auto loaded = lists::load_trial_job(
        {lists / enrolment, lists / "trials.ndx", lists / "trials.key", {corpus / "audio"}});
    CHECK(loaded.problems.empty());
    return loaded.job;
  };
  const auto source_in = [](const graph::Job& job, graph::SegmentId id) {
    return std::any_cast<audio::Source>(job.segments[index(id)].source);
  };
  const graph::Job job = job_of("4call.trn");
  CHECK(job.models.size() == 16);
  for (const graph::Trial& trial : job.trials) {
    const graph::Labels& test = calls.at(source_in(job, trial.segment).path);
    for (const graph::SegmentId enrolled : job.models[index(trial.model)].enrolment) {
      const graph::Labels& own = calls.at(source_in(job, enrolled).path);
      CHECK(trial.is_target == (own.at("speaker") == test.at("speaker")));
      CHECK(own.at("gender") == test.at("gender"));
      CHECK(own.at("session") != test.at("session"));
    }
  }
  const graph::Job brief = job_of("10sec.trn");
  CHECK(audio::load(source_in(brief, brief.models[0].enrolment[0]), 8000).seconds() == 1.2);
}

TEST_CASE("the corpus recipe repeats itself for one seed, and says what it lacks") {
  const Scratch& scratch = built_corpus();
  require_success(
      run_recipe(scratch, "libricalls", "LibriSpeech --out same" + small_corpus_options));
  CHECK(scratch.run("diff -r corpus same").status == 0);
  require_success(
      run_recipe(scratch, "libricalls", ". --out other --seed 2" + small_corpus_options));
  CHECK(scratch.read("corpus/eval.tsv") != scratch.read("other/eval.tsv"));
  CHECK_HAS(run_recipe(scratch, "libricalls", ". --out corpus").err, "corpus is not empty");
  CHECK_HAS(run_recipe(scratch, "libricalls", ". --out full").err, "eval needs 44 speakers");
}

TEST_CASE("the papers' recipe writes every table and plot, with the figures that eval gives") {
  const Scratch& scratch = built_corpus();
  require_success(
      run_recipe(scratch, "papers",
                 "corpus --out study --seeds 2 --updates 2 --small-ubm 4 --afrl2006 "
                 "sad_hmm.gaussians=4 --afrl2006 "
                 "mapped.gaussians=8 --afrl2006 ubm.gaussians=16 --limsi2004 ubm.gaussians=16"));
  const std::string results = scratch.read("study/results.md");
  for (const char* part :
       {"Table 4: unsupervised updates", "| supervised, factor 2, literal | 0.", "Joined calls",
        "| without RASTA | 0.", "Table 2: offline, nearest impostors", "Table 5: online, soft"}) {
    CHECK_HAS(results, part);
  }
  CHECK(scratch.run("cd study/images && grep -l '<svg' *.svg | wc -l").out == "7\n");

  const Outcome by_hand = scratch.run(
      "earmark score --system study/systems/afrl2006.system --enroll corpus/eval/4call.trn "
      "--trials corpus/eval/trials.ndx --key corpus/eval/trials.key --audio corpus/audio --adapt "
      "supervised --set adapt.min_count=0 | earmark eval - --key corpus/eval/trials.key --json");
  const auto number = [&](const std::string& key) {
    return std::stod(by_hand.out.substr(by_hand.out.find(key) + key.size()));
  };
  CHECK_HAS(
      scratch.run("grep -m1 '^| supervised, factor 4, literal' study/results.md").out,
      fmt::format("| {:.4f} / {:.1f}% |\n", number("\"min_dcf\":"), 100 * number("\"eer\":")));
  CHECK_HAS(run_recipe(scratch, "papers", "LibriSpeech --out none").err, "lacks audio, background");
}

TEST_CASE("the starter's recipe builds a credited system, and the next one measures it") {
  const Scratch& scratch = built_corpus();
  const std::string options = "corpus --out default " + miniature_settings("default");
  require_success(run_recipe(scratch, "starter", options));
  CHECK_HAS(scratch.read("default/starter.system"), "LibriSpeech (Panayotov");
  require_success(
      run_recipe(scratch, "default", options + " --seeds 2 --system default/starter.system"));
  for (const char* part : {"| 4call | 0.", "updated models only", "| + drift correction | 0."}) {
    CHECK_HAS(scratch.read("default/results.md"), part);
  }
}

TEST_CASE("the NIST recipe writes results for both modes of each condition") {
  const Scratch scratch;
  const std::string corpus = miniature().path();
  require_success(scratch.run("corpus=" + corpus + "; " + make_sre));
  const std::string options = fmt::format(
      "--sre04 04 --key04 {0}/dev/trials.key --background {0}/background.tsv --out "
      "out {1} --sre05 05train",
      corpus, miniature_settings("afrl2006"));
  CHECK_HAS(run_recipe(scratch, "nist", options).err, "there is no 10sec4w-1conv4w.ndx below");
  require_success(
      run_recipe(scratch, "nist", options + " 05test --key05 " + corpus + "/eval/trials.key"));
  for (const char* condition : {"10sec4w", "1conv4w", "8conv4w"}) {
    for (const char* mode : {"n", "u"}) {
      const std::string results =
          scratch.read(fmt::format("out/{}_{}_1conv4w.txt", condition, mode));
      CHECK(std::ranges::count(results, '\n') == 75);
      CHECK_HAS(results, fmt::format("{} {} 1conv4w m carlo carlo13 b t ", condition, mode));
      CHECK_HAS(results, fmt::format("{} {} 1conv4w f june carlo13 b f ", condition, mode));
    }
  }
  CHECK(scratch.run("cut -d' ' -f9 out/1conv4w_n*").out !=
        scratch.run("cut -d' ' -f9 out/1conv4w_u*").out);
  CHECK_HAS(scratch.read("out/1conv4w.html"), "<svg");
}

}  // namespace earmark::testing
