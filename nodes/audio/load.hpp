#pragma once

#include <string>
#include <vector>

#include "nodes/audio/rate.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::audio {

/// A source's samples at `rate`, all finite. Remarks such as "cut short" are added to
/// `remarks`. An error starts with the source's path. A source of too low a rate is refused, and so
/// is one with several talkers on its channels and no side named. `side` gets the channel that
/// was heard: the one named, the one beside a silent one, or else 0.
Waveform load(const Source& source, Rate rate, std::vector<std::string>* remarks = nullptr,
              int* side = nullptr);

/// The same, without a copy of samples in memory that need no change.
std::shared_ptr<const Waveform> load_shared(const Source& source, Rate rate,
                                            std::vector<std::string>* remarks);

}  // namespace earmark::audio
