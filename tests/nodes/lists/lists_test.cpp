#include <doctest/doctest.h>

#include <random>

#include "nodes/lists/kaldi_folder.hpp"
#include "nodes/lists/key_join.hpp"
#include "nodes/lists/rttm.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::lists {
namespace {

using testing::error_of;

/// Each trial as model|gender|segment|side|answer, and a semicolon.
std::string trials_in(const std::string& text) {
  const TrialList list = parse_trials({"list", text});
  std::string all;
  for (const ListedTrial& trial : list.trials) {
    all +=
        fmt::format("{}|{}|{}|{}|{};", list.models[trial.model], name_of(list.genders[trial.model]),
                    list.segments[trial.segment], name_of(trial.side),
                    !trial.is_target   ? ""
                    : *trial.is_target ? "T"
                                       : "N");
  }
  return all;
}

std::string shown(const std::vector<RecordingRow>& recordings) {
  std::string all;
  for (const RecordingRow& recording : recordings) {
    all += fmt::format("{}|{}", recording.path, name_of(recording.side));
    for (const auto& label : recording.labels) all += '|' + label.second;
    all += ';';
  }
  return all;
}

std::string trial_error(const std::string& text) {
  return error_of([&] { trials_in(text); });
}

KeyJoin joined(const std::string& trials, const std::string& key) {
  return join_key(parse_trials({"trials", trials}), parse_key({"key", key}));
}

/// Rows saved with a random choice of what people and their programs do to a table.
std::string saved_by_someone(const std::vector<std::vector<std::string>>& rows, bool has_header,
                             std::mt19937& random) {
  const auto pick = [&](std::vector<std::string> choices) {
    return choices[random() % choices.size()];
  };
  const std::string separator = pick({"\t", ",", ";", ", ", " ", "   "});
  const std::string end = pick({"\n", "\r\n", "\r"});
  const bool quotes_all = random() % 2 == 0;
  std::string text = pick({"", "\xEF\xBB\xBF"});
  if (has_header) text += pick({"", "Each model and segment of the study" + end, "sep=;" + end});
  for (const auto& row : rows) {
    text += pick({"", "", end, "# the model, segment; \"side" + end, ";;;" + end});
    for (const std::string& cell : row) {
      if (&cell != row.data()) text += separator;
      const bool quotes = quotes_all || cell.find_first_of(" ,;") != std::string::npos;
      text += quotes ? '"' + cell + '"' : cell;
    }
    text += pick({"", " ", separator + separator});
    text += end;
  }
  return text;
}

}  // namespace

TEST_CASE("every kind of trial list and key is read") {
  CHECK(trials_in("M1234 F nxyz B\r\nM1234 f nabc\r\n") == "M1234|f|nxyz|b|;M1234|f|nabc||;");
  CHECK(trials_in("12345 f dir/abcde.sph:B") == "12345|f|dir/abcde.sph|b|;");
  CHECK(trials_in("12345,abcde,a,target,1,Y,N") == "12345||abcde|a|T;");
  CHECK(trials_in("#model,segment,channel,trial_type\n1,abc,b,nontarget") == "1||abc|b|N;");
  CHECK(trials_in("side\tsegmentid\tmodelid\ttargettype\tlang\na\ts.sph\t7_sre18\tTarget\ten") ==
        "7_sre18||s.sph|a|T;");
  CHECK(trials_in("spk1 utt9 target # late\nspk1\tutt8 nontarget") ==
        "spk1||utt9||T;spk1||utt8||N;");
  CHECK(trials_in("0 id1/a b/1.wav id2/x/3.wav") == "id1/a b/1.wav||id2/x/3.wav||N;");
  CHECK(trials_in("1 seg target\n0 seg nontarget") == "1||seg||T;0||seg||N;");
  CHECK(trials_in("sep=,\nm,s\n# model segment\nm,t") == "m||s||;m||t||;");
  CHECK(trials_in("1 f seg\n0 m seg") == "1|f|seg||;0|m|seg||;");
  CHECK(trials_in("ann f appel d'été.wav b") == "ann|f|appel d'été.wav|b|;");
}

TEST_CASE("every kind of enrolment and recording list is read") {
  const auto enrolment = [](const std::string& text) {
    return shown(parse_enrolment({"list", text}));
  };
  CHECK(enrolment("M1 a.sph:A, my b.sph:B") == "a.sph|a|M1;my b.sph|b|M1;");
  CHECK(enrolment("12 F d/a.sph:B d/b.sph:A") == "d/a.sph|b|f|12;d/b.sph|a|f|12;");
  CHECK(enrolment("# model file\nM1 a.sph:A,b.sph:B") == "a.sph|a|M1;b.sph|b|M1;");
  CHECK(enrolment("M1;a;b.wav") == "a||M1;b.wav||M1;");
  CHECK(enrolment("modelid\tsegment\tside\n9\tabc\tb") == "abc|b|9;");
  const auto recordings = [](const std::string& text) {
    return shown(parse_recordings({"list", text}));
  };
  CHECK(recordings("my call.wav\nb.wav:B ann F") == "my call.wav|;b.wav|b|f|ann;");
  CHECK(recordings("File,Note\nx,\"two\n\"\"lines\"\"\"\ny") == "x||two\n\"lines\";y|;");
  CHECK(parse_recordings({"list", "path;start\nx;1,250"})[0].start_s == 1.25);
}

TEST_CASE("a list as people save it equals the clean one") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const bool has_header = round % 2 == 0;
    std::vector<std::vector<std::string>> rows{{"m1", "F", "é, à;b.wav", "B", "Target"},
                                               {"Ann Lee", "male", "x", "a", "NONTARGET"}};
    if (has_header)
      rows.insert(rows.begin(), {"Model ID", "SEX", "segment", "Side", "target_type"});
    const std::string text = saved_by_someone(rows, has_header, random);
    INFO(text);
    REQUIRE(trials_in(text) == "m1|f|é, à;b.wav|b|T;Ann Lee|m|x|a|N;");
  }
}

TEST_CASE("an ambiguous list gives the file, line and cause") {
  CHECK_HAS(trial_error("My trials\r\n\r\nm f s a"), "list:3: only one of this line and line 1");
  CHECK_HAS(trial_error("m f s\nm m t"), "list:2: model 'm' is m here but f");
  CHECK_HAS(trial_error("model,segment,side\nm,s,1"), "list:2: the side is '1'");
  CHECK_HAS(trial_error("model,segment\nm,a,b.wav"), "list:2: 3 cells, but the header has 2");
  CHECK_HAS(trial_error("model,segment,segment\nm,s,t"), "two columns are named 'segment'");
  CHECK_HAS(trial_error("m,\"s\nm,t\n"), "list:1: a quote is opened");
  CHECK_HAS(trial_error("m1,s\nmodel,segment\nm2,s"), "list:1: this looks like a row");
  CHECK_HAS(trial_error("m,s\n#NAME?,s"), "list:2: the row starts with a spreadsheet's error");
  CHECK_HAS(trial_error("m s:A b"), "names one side");
  CHECK_HAS(trial_error("# nothing\n"), "holds no trials");
  CHECK_HAS(trial_error("\xFF\xFEm"), "UTF-16");
  CHECK_HAS(trial_error("m s\nm " + std::string(max_line_bytes, 's')),
            "list:2: the line is longer");
  CHECK_HAS(error_of([] { parse_recordings({"list", "path\tstart\nx\t1,250"}); }), "ambiguous");
  CHECK_HAS(error_of([] {
              parse_recordings({"list", "path,start,end\nx,5,2"});
            }),
            "list:2: the span");
  CHECK_HAS(error_of([] { parse_key({"key", "m s"}); }), "key:1: model m, segment s has no answer");
}

TEST_CASE("a list that is not UTF-8 is refused, with its line") {
  for (const std::string name : {"Ren\xE9", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    CHECK_HAS(trial_error("m a\r\n\r\n" + name + " b\r\n"), "list:3: this line is not UTF-8");
  }
  CHECK(trials_in("Ren\u00e9 \U0001F600\n") == "Ren\u00e9||\U0001F600||;");
}

TEST_CASE("trials join their key by id, whatever its order, sides, case or extensions") {
  const KeyJoin join =
      joined("M1 dir/x.sph:A\nM1 y b\nM1 z a\nM1 y b", "m1 w target\nm1 Y nontarget\nm1 x target");
  CHECK(join.is_target == std::vector<std::optional<bool>>{true, false, std::nullopt, false});
  CHECK(join.trials_without_key.first == "trials:3: model M1, segment z:a");
  CHECK(join.keys_without_trial.count == 1);
  CHECK(join.repeated_trials.count == 1);
  CHECK(joined("m x", "m x b target").is_target[0] == true);
  CHECK_FALSE(joined("m x a", "m x b target").is_target[0]);
  CHECK_FALSE(joined("m x", "m x a nontarget\nm x b target").is_target[0]);
  CHECK_FALSE(joined("m id1/1.wav", "m id2/1.wav target").is_target[0]);
  CHECK_HAS(error_of([] { joined("m x a\nm x b", "m x target"); }), "add its side");
  CHECK_HAS(error_of([] { joined("m x", "m x target\nm x nontarget"); }),
            "opposite answer on line 1");
}

TEST_CASE("only a plain sph2pipe entry is taken for a file") {
  const auto entry = [](const std::string& text) { return parse_kaldi_folder({{"scp", text}})[0]; };
  CHECK(shown({entry("r sph2pipe -f wav -p -c 1 a.sph|")}) == "a.sph|a;");
  CHECK(entry("r sph2pipe -t 2:5 a.sph |").end_s == 5);
  CHECK(entry("r my calls/a, b.wav").path == "my calls/a, b.wav");
  CHECK(entry("r sph2pipe a.sph | sox - -t wav - speed 0.9 |").is_command);
  CHECK(entry("r sph2pipe -h header a.raw |").is_command);
  CHECK_HAS(error_of([&] { entry("r a.wav\nr b.wav"); }), "scp:2: 'r' is also on line 1");
  CHECK_HAS(error_of([&] { entry("r sph2pipe -c 0 a.sph |"); }), "the channel is '0'");
}

TEST_CASE("RTTM gives its speakers' turns") {
  const auto turns = parse_rttm({"r",
                                 ";; note\r\nSPKR-INFO call 1 <NA> <NA> <NA> unknown ann <NA>\r\n"
                                 "SPEAKER call 2 1.5 2 <NA> <NA> ann <NA> <NA>\r\n"});
  REQUIRE(turns.size() == 1);
  CHECK(turns[0].channel == 1);
  CHECK(turns[0].end_s == 3.5);
  CHECK(turns[0].speaker == "ann");
  CHECK_HAS(error_of([] { parse_rttm({"r", "0.5 2.0 ann"}); }), "r:1: expected RTTM");
}

}  // namespace earmark::lists
