#include "tests/support/sounds.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <set>

#include "nodes/audio/load.hpp"
#include "nodes/numeric/random.hpp"

namespace earmark::testing {

audio::Waveform silence(double seconds) {
  return {8000, std::vector<float>(std::lround(seconds * 8000))};
}

audio::Waveform tones(double seconds, std::initializer_list<double> hz, double amplitude) {
  audio::Waveform sound = silence(seconds);
  for (const double frequency : hz) {
    const double step = 2 * std::numbers::pi * frequency / sound.rate_hz;
    for (std::size_t i = 0; i < sound.samples.size(); ++i) {
      sound.samples[i] += amplitude * std::sin(step * i);
    }
  }
  return sound;
}

audio::Waveform hiss(double seconds, double amplitude, double pole) {
  audio::Waveform sound = silence(seconds);
  numeric::Random random(1);
  double last = 0;
  for (float& sample : sound.samples) {
    sample = last = pole * last + random.uniform(-amplitude, amplitude);
  }
  return sound;
}

audio::Waveform spoken(std::string_view voice, double seconds, double start_s) {
  std::set<std::filesystem::path> prompts;
  const std::filesystem::path sounds = "/usr/share/asterisk/sounds";
  for (const auto& entry : std::filesystem::directory_iterator(sounds / voice)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("vm-") && name.ends_with(".wav")) prompts.insert(entry.path());
  }
  std::vector<float> all;
  audio::Waveform sound = silence(seconds);
  const std::size_t first = std::lround(start_s * sound.rate_hz);
  for (const std::filesystem::path& prompt : prompts) {
    const audio::Waveform part = audio::load({.path = prompt}, sound.rate_hz);
    all.insert(all.end(), part.samples.begin(), part.samples.end());
    if (all.size() < first + sound.samples.size()) continue;
    std::copy_n(&all[first], sound.samples.size(), sound.samples.begin());
    return sound;
  }
  throw std::runtime_error("the voice does not speak for that long");
}

audio::Waveform hold_music(double seconds, double start_s) {
  return audio::load({.path = "/usr/share/asterisk/moh/manolo_camp-morning_coffee.wav",
                      .start_s = 10 + start_s,
                      .end_s = 10 + start_s + seconds},
                     8000);
}

audio::Waveform one_after_another(std::initializer_list<audio::Waveform> parts) {
  audio::Waveform sound = silence(0);
  for (const audio::Waveform& part : parts) {
    sound.samples.insert(sound.samples.end(), part.samples.begin(), part.samples.end());
  }
  return sound;
}

audio::Waveform scaled(audio::Waveform sound, float gain) {
  for (float& sample : sound.samples) sample *= gain;
  return sound;
}

audio::Waveform together(audio::Waveform sound, const audio::Waveform& other) {
  for (std::size_t i = 0; i < sound.samples.size(); ++i) sound.samples[i] += other.samples.at(i);
  return sound;
}

}  // namespace earmark::testing
