#pragma once

#include <numbers>
#include <random>

#include "nodes/vectors/domain.hpp"

namespace earmark::vectors {

/// Made-up embeddings: a domain's offset, plus a speaker's part, plus noise.
class Population {
 public:
  static constexpr std::size_t dimensions = 600;

  /// Textures have unit variance, as whitened ones do, and are offset `texture_times` as far.
  Population(std::uint64_t seed, float offset_size, float texture_times = 4)
      : random_(seed),
        offset_(draw(offset_size)),
        texture_offset_(draw(offset_size * texture_times)) {}

  std::vector<float> new_speaker() { return draw(0.55F); }

  DomainExample recording_of(const std::vector<float>& speaker) {
    DomainExample made{{draw(1), 20}, {draw(std::numbers::sqrt3_v<float>), 20}};
    for (std::size_t i = 0; i < dimensions; ++i) {
      made.embedding.values[i] += offset_[i] + speaker[i];
      made.texture.values[i] += texture_offset_[i];
    }
    return made;
  }

  void add_speakers(std::vector<DomainExample>& recordings, int speakers, int each) {
    for (int i = 0; i < speakers; ++i) {
      const std::vector<float> speaker = new_speaker();
      for (int take = 0; take < each; ++take) recordings.push_back(recording_of(speaker));
    }
  }

  CentredEmbedding voice_in(const Domain& domain, const std::vector<float>& speaker) {
    const DomainExample made = recording_of(speaker);
    return domain.place(made.embedding, made.texture);
  }

  Domain domain() {
    std::vector<DomainExample> recordings;
    add_speakers(recordings, 100, 1);
    VoiceGroups voices;
    for (const DomainExample& recording : recordings) voices.push_back({&recording});
    return {voices, 100};
  }

 private:
  std::vector<float> draw(float size) {
    std::vector<float> values(dimensions);
    for (float& value : values) value = size * std::uniform_real_distribution(-1.0F, 1.0F)(random_);
    return values;
  }

  std::mt19937_64 random_;
  std::vector<float> offset_;
  std::vector<float> texture_offset_;
};

}  // namespace earmark::vectors
