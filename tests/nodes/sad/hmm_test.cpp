#include "nodes/sad/hmm.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nodes/audio/load.hpp"
#include "nodes/features/cepstra.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/registry.hpp"
#include "nodes/sad/energy.hpp"
#include "tests/support/mixtures.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/simd.hpp"

namespace earmark::sad {
namespace {

/// Ten seconds of studio speech, with `pause_s` on each side and noise throughout.
audio::Waveform studio_speech(const std::string& voice, float noise, std::size_t pause_s = 3) {
  audio::Waveform made = audio::load(
      {.path = "/usr/share/asterisk/sounds/" + voice + "/demo-congrats.wav", .end_s = 10}, 8000);
  made.samples.insert(made.samples.begin(), pause_s * 8000, 0);
  made.samples.insert(made.samples.end(), pause_s * 8000, 0);
  const numeric::Matrix hiss = testing::normal_matrix(1, made.samples.size(), 1);
  for (std::size_t i = 0; i < made.samples.size(); ++i) made.samples[i] += noise * hiss(0, i);
  return made;
}

void add_hmm_example(testing::ExampleSet& set, const audio::Waveform& audio,
                     graph::Labels labels = {}) {
  const features::Features energy = features::log_energy(audio);
  set.add(std::move(labels))
      .with("features", features::mfcc(audio, {}))
      .with("energy", energy)
      .with("guide", detect_by_energy(energy));
}

Hmm fitted_hmm(testing::ExampleSet& set) {
  const auto part =
      standard_nodes().find("sad.hmm")->fit({{"gaussians", std::int64_t{8}}}, set.examples());
  return graph::from_bytes<Hmm>(graph::to_bytes(*static_cast<const Hmm*>(part.get())));
}

Speech detected_by(const Hmm& hmm, const audio::Waveform& audio) {
  const features::Features energy = features::log_energy(audio);
  return hmm.detect({features::mfcc(audio, {}), energy, detect_by_energy(energy)});
}

double spoken_share(const Speech& speech, std::size_t begin, std::size_t end) {
  return std::accumulate(&speech.frames.at(begin), &speech.frames.at(end), 0.0) / (end - begin);
}

}  // namespace

TEST_CASE("Viterbi finds the best of all paths") {
  const std::array leaving{0.1, 0.3};
  constexpr std::size_t count = 9;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const numeric::Matrix ratios = testing::normal_matrix(1, count, seed, 0, 3);
    std::vector<std::uint8_t> best;
    double highest = -HUGE_VAL;
    for (unsigned bits = 0; bits < 1U << count; ++bits) {
      std::vector<std::uint8_t> path;
      double sum = 0;
      for (std::size_t t = 0; t < count; ++t) {
        const std::uint8_t state = (bits >> t) & 1;
        if (t > 0)
          sum += std::log(state == path.back() ? 1 - leaving[state] : leaving[path.back()]);
        sum += state * ratios(0, t);
        path.push_back(state);
      }
      if (sum > highest) best = path;
      highest = std::max(highest, sum);
    }
    CHECK(viterbi(ratios.values(), leaving) == best);
  }
  CHECK(viterbi({}, leaving).empty());
}

TEST_CASE("an HMM trained on noisy speech holds on another voice, clean audio and any level") {
  testing::ExampleSet set;
  add_hmm_example(set, studio_speech("en_US_f_Allison", 0.01F));
  add_hmm_example(set, studio_speech("fr_CA_f_June", 0.003F));
  const Hmm hmm = fitted_hmm(set);
  for (const float noise : {0.0F, 0.0001F, 0.005F}) {
    audio::Waveform audio = studio_speech("it_IT_m_Carlo", noise);
    const Speech speech = detected_by(hmm, audio);
    CHECK(spoken_share(speech, 0, 290) == 0);
    CHECK(spoken_share(speech, 300, 1300) > 0.7);
    for (float& sample : audio.samples) sample /= 64;
    CHECK(detected_by(hmm, audio).frames == speech.frames);
  }
  CHECK(spoken_share(detected_by(hmm, studio_speech("it_IT_m_Carlo", 0, 0)), 0, 990) > 0.7);
  CHECK(spoken_share(detected_by(hmm, {8000, std::vector<float>(16000)}), 0, 190) == 0);
  CHECK(hmm.detect({{numeric::Matrix(0, 19)}, {numeric::Matrix(0, 1)}, {}}).frames.empty());
}

TEST_CASE("RTTM labels take the place of the energy detector's") {
  const testing::Scratch scratch;
  const auto fit_to = [&](const std::string& recording) {
    const auto path =
        scratch.write("a.rttm", "SPEAKER " + recording + " 1 3.0 10.0 <NA> <NA> a <NA> <NA>\n");
    testing::ExampleSet set;
    add_hmm_example(set, studio_speech("en_US_f_Allison", 0.01F), {{"rttm", path.string()}});
    return fitted_hmm(set);
  };
  // One turn of 1,000 frames, and one count more each way.
  CHECK(fit_to("0").leaving[1] == doctest::Approx(2.0 / 1002));
  CHECK(fit_to("waveform").leaving[1] == doctest::Approx(2.0 / 1002));
  CHECK_HAS(testing::error_of([&] { fit_to("one 1 0 1 <NA> <NA> a <NA> <NA>\nSPEAKER two"); }),
            "no SPEAKER line for '0'");
}

}  // namespace earmark::sad
