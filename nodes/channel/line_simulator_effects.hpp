#pragma once

#include <span>
#include <vector>

#include "nodes/audio/resampler.hpp"
#include "nodes/audio/waveform.hpp"
#include "nodes/numeric/random.hpp"

// The parts that simulated lines are made of. Each takes time in proportion to the samples.
namespace earmark::channel {

/// A chain of second-order filters, after Bristow-Johnson's Audio EQ Cookbook.
class Equaliser {
 public:
  explicit Equaliser(int rate_hz) : rate_hz_(rate_hz) {}

  void high_pass(double hz);
  void low_pass(double hz, double q);
  void peak(double hz, double gain_db, double q);

  void apply(std::span<float> samples) const;

 private:
  struct Section {
    double b0, b1, b2, a1, a2;
    double next = 0, later = 0;
  };
  double angle_of(double hz) const;

  int rate_hz_;
  std::vector<Section> sections_;
};

double rms_of(std::span<const float> samples);

/// Silence stays as it is.
void scale_to_rms(std::span<float> samples, double rms);

/// Scales to an RMS of 1, then flattens peaks towards `ceiling` above and `floor` below.
void saturate(std::span<float> samples, double ceiling, double floor);

/// Multiplies by a gain that wanders by about `depth_db`, taking a new course every `period_s`.
void fade(audio::Waveform& audio, double depth_db, double period_s, numeric::Random& random);

/// Takes `strength`, from 0 to 1, off the swings in level, as automatic gain control does.
void compress(audio::Waveform& audio, double strength, double release_s);

/// Adds early echoes and a tail that falls 60 dB in `decay_s`, `direct_db` under the dry sound.
void reverberate(audio::Waveform& audio, double decay_s, double direct_db, numeric::Random& random);

/// Noise as long as `like`: white, falling 6 dB an octave above `corner_hz`.
audio::Waveform coloured_noise(const audio::Waveform& like, double corner_hz,
                               numeric::Random& random);

/// 50 or 60 Hz with harmonics, as long as `like`.
audio::Waveform mains_hum(const audio::Waveform& like, numeric::Random& random);

/// Adds `noise`, which is as long, `snr_db` under the audio.
void mix(audio::Waveform& audio, const audio::Waveform& noise, double snr_db);

/// Encodes and decodes with GSM 06.10, by way of 8 kHz. Samples beyond full scale are clipped.
void pass_through_gsm(audio::Waveform& audio);

using audio::resampled;

}  // namespace earmark::channel
