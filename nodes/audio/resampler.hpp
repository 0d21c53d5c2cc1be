#pragma once

#include <memory>
#include <span>
#include <vector>

struct soxr;

namespace earmark::audio {

/// Changes one channel's rate as it streams by. At the same rate it copies.
class Resampler {
 public:
  Resampler(int from_hz, int to_hz);

  void push(std::span<const float> in, std::vector<float>& out);
  /// Appends what the filter still holds.
  void finish(std::vector<float>& out);

 private:
  void run(const float* in, std::size_t count, std::vector<float>& out);

  double ratio_;
  std::unique_ptr<soxr, void (*)(soxr*)> state_;
};

std::vector<float> resampled(std::span<const float> samples, int from_hz, int to_hz);

}  // namespace earmark::audio
