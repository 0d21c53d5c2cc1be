#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace earmark::diarization {

/// The sum of z z' over some frames, where z is 1 followed by the frame. It holds their count, sum
/// and scatter, so one full-covariance Gaussian. Frames should have about unit variance.
class Moments {
 public:
  static constexpr std::size_t dimensions = 19;
  static constexpr std::size_t side = dimensions + 1;
  using Square = std::array<float, side * side>;

  void add(std::span<const float> frame);
  Moments& operator+=(const Moments& other);
  Moments& operator-=(const Moments& other);

  float count() const { return sums_[0]; }
  const Square& sums() const { return sums_; }

  /// Minus the frames' log likelihood under their own Gaussian, up to a constant for each frame.
  /// There must be a frame.
  double cost() const;

 private:
  Square sums_{};
};

/// The Gaussian of some frames, ready to score others.
class Gaussian {
 public:
  explicit Gaussian(const Moments& moments);

  /// Minus the log likelihood of other frames, up to a constant for each.
  double cost_of(const Moments& frames) const;

 private:
  Moments::Square inverse_;
  double count_;
  double cost_per_frame_;
};

}  // namespace earmark::diarization
