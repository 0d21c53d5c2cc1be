#pragma once

#include <vector>

#include "nodes/lists/recordings.hpp"

namespace earmark::lists {

/// The files of a Kaldi data folder; all but the first may be absent, and then have no name.
struct KaldiFolder {
  ListText wav_scp;
  ListText segments;
  ListText utt2spk;
  ListText spk2utt;
  ListText spk2gender;
};

/// One recording per utterance. A sph2pipe command becomes its file, side and span.
std::vector<RecordingRow> parse_kaldi_folder(const KaldiFolder& folder);

}  // namespace earmark::lists
