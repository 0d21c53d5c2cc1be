#pragma once

#include <cstdint>
#include <vector>

#include "apps/search/speakers/origin.hpp"

// Tells when two origins hold the same recorded speech, though a file has grown, moved or been
// encoded again.
namespace earmark::speakers {

/// A few of a fingerprint's keys, of which a copy in another codec keeps some. Databases store
/// these, so the way that they are made must not change.
std::vector<std::int64_t> landmarks_of(const diarization::AudioFingerprint& fingerprint);

/// Whether they overlap in one file, or most of the shorter one's sound is in the other.
bool share_speech(const Origin& first, const Origin& second);

/// The turns of `origin` less the speech that `other` has too.
Turns not_shared(const Origin& origin, const Origin& other);

/// Whether they overlap on one side, taking both to be of one recording.
bool overlap(const Origin& first, const Origin& second);

}  // namespace earmark::speakers
