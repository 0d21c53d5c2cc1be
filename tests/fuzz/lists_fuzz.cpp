// sources: nodes/lists/text_table.cpp nodes/lists/table_cell.cpp nodes/lists/fields.cpp
// sources: nodes/lists/names.cpp nodes/lists/trial_list.cpp nodes/lists/key_join.cpp
// sources: nodes/lists/recordings.cpp nodes/lists/kaldi_folder.cpp nodes/lists/rttm.cpp
// sources: nodes/lists/score_file.cpp nodes/lists/utf8.cpp
// sources: nodes/audio/forms.cpp nodes/audio/source.cpp nodes/audio/blob.cpp
// sources: graph/files.cpp
// libraries: fmt

#include <array>
#include <cstdlib>

#include "nodes/lists/kaldi_folder.hpp"
#include "nodes/lists/key_join.hpp"
#include "nodes/lists/rttm.hpp"
#include "nodes/lists/score_file.hpp"
#include "nodes/lists/table_cell.hpp"
#include "nodes/lists/utf8.hpp"
#include "tests/fuzz/harness.hpp"

namespace earmark::fuzz {

// The first byte picks a parser, and '~' separates the files of those that read several.
std::vector<std::string> seeds() {
  return {"0M1 F dir/x.sph B\r\nM1 f y:A\r\n~Title\nmodel,segment,side,target\nm1,\"x\",b,tgt\n",
          "01 a b/1.wav c/1.wav # note\n~0 a/1.wav b/1.wav\n",
          "1\xEF\xBB\xBFpath;speaker;gender;start;end\n\"a \"\"b\"\"\";ann;f;1,5;1:00\n",
          "1my call.wav:A ann f carbon 7\n",
          "2M1 f a.sph:A,b.sph:B\n",
          "2#modelid\tsegment\tside\n1\t'\\x41\\t\ta\n",
          "3r sph2pipe -f wav -c 1 -t 1:9 a.sph |\n~u r 0 -1 0\n~u s\n~s u\n~s f\n",
          "4SPEAKER call 1 0.5 2 <NA> <NA> ann <NA> <NA>\n",
          "5model\tsegment\tside\tscore\tdecision\tweight\nm\ts\ta\t1e-3\tmatch\t1\n",
          "5c u c f m s a t -1000000000\n",
          "5m s 1.5\n",
          "6=a\t'\\ \xC2\xA0"};
}

void parse(const std::string& input) {
  if (input.empty()) return;
  const lists::ListText whole{"list", input.substr(1)};
  std::array<lists::ListText, 5> files;
  const auto parts = lists::pieces_of(whole.text, "~");
  for (std::size_t i = 0; i < files.size() && i < parts.size(); ++i)
    files[i] = {"part", std::string(parts[i])};
  switch (input[0] & 7) {
    case 0:
      lists::join_key(lists::parse_trials(files[0]), lists::parse_key(files[1]));
      break;
    case 1:
      lists::parse_recordings(whole);
      break;
    case 2:
      lists::parse_enrolment(whole);
      break;
    case 3:
      lists::parse_kaldi_folder({files[0], files[1], files[2], files[3], files[4]});
      break;
    case 4:
      lists::parse_rttm(whole);
      break;
    case 5:
      lists::parse_scores(whole);
      break;
    default:
      for (const auto escape : {lists::table_cell, lists::table_word}) {
        if (lists::cell_text(escape(whole.text)) != whole.text) std::abort();
        if (!lists::is_utf8(escape(whole.text))) std::abort();
      }
      if (!lists::is_utf8(lists::json_text(whole.text))) std::abort();
  }
}

}  // namespace earmark::fuzz
