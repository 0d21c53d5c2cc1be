#pragma once

namespace earmark::audio {

/// The sample rate that a reader gives. It raises audio from `lowest_hz` up, and refuses lower.
struct Rate {
  Rate(int given_hz) : Rate(given_hz, given_hz) {}  // NOLINT(google-explicit-constructor)
  Rate(int given_hz, int lowest_taken_hz) : hz(given_hz), lowest_hz(lowest_taken_hz) {}

  int hz;
  int lowest_hz;
};

}  // namespace earmark::audio
