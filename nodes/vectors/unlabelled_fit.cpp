#include "nodes/vectors/unlabelled_fit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "nodes/numeric/algebra.hpp"
#include "nodes/numeric/parallel.hpp"
#include "nodes/numeric/random.hpp"
#include "nodes/vectors/voice_groups.hpp"

namespace earmark::vectors {
namespace {

/// Scores of voices that were held out of a fit: against each other and, when the voices are few,
/// against those in it.
struct HeldOutScores {
  std::vector<double> strangers;
  std::vector<double> with_members;
};

double score_of(const Voice& first, const Voice& second) {
  return normalised_score(numeric::long_dot(first.direction, second.direction), 1, first.cohort,
                          second);
}

HeldOutScores held_out_scores(const Domain& before, VoiceGroups voices, std::uint64_t seed) {
  constexpr std::size_t takes = 2;
  const bool are_few = voices.size() < few_voices;
  const std::size_t held_count = std::clamp<std::size_t>(voices.size() / 4, 2, 40);
  numeric::Random random(seed);
  std::vector<const Recording*> held;
  for (std::size_t i = 0; i < held_count; ++i) {
    std::swap(voices[random.below(voices.size())], voices.back());
    for (std::size_t take = 0; take < takes; ++take) {
      held.push_back(voices.back()[random.below(voices.back().size())]);
    }
    voices.pop_back();
  }
  const Domain domain = before.moved_to(voices);
  std::vector<Voice> placed;
  HeldOutScores scores;
  for (const Recording* recording : held) {
    Voice voice = domain.place(recording->embedding, recording->texture);
    for (std::size_t i = 0; i < placed.size() / takes * takes; ++i) {
      scores.strangers.push_back(score_of(placed[i], voice));
    }
    placed.push_back(std::move(voice));
  }
  for (std::size_t i = 0; are_few && i < voices.size(); ++i) {
    const Recording* recording = voices[random.below(voices.size())].front();
    const Voice member = domain.place(recording->embedding, recording->texture);
    for (const Voice& voice : placed) scores.with_members.push_back(score_of(member, voice));
  }
  return scores;
}

ImpostorScale held_out_impostors(const Domain& before, const VoiceGroups& voices) {
  std::vector<HeldOutScores> rounds(32);
  numeric::for_each_block(rounds.size(), 1, [&](std::size_t round, std::size_t /*end*/) {
    rounds[round] = held_out_scores(before, voices, round);
  });
  const auto pooled = [&](std::vector<double> HeldOutScores::*kind) {
    std::vector<double> scores;
    for (const auto& round : rounds)
      scores.insert(scores.end(), (round.*kind).begin(), (round.*kind).end());
    // One person whom the grouping split, as between two languages, would set the scale for a few
    // voices. Such a pair scores higher than impostors do in any but the worst conditions.
    constexpr double beyond_impostors = 9;
    if (voices.size() < few_voices) {
      std::erase_if(scores, [](double score) { return score > beyond_impostors; });
    }
    if (scores.empty()) throw std::runtime_error("the recordings all seem to hold one voice");
    return scores;
  };
  const std::vector<double> strangers = pooled(&HeldOutScores::strangers);
  const double drop =
      voices.size() < few_voices
          ? quantile(strangers, 0.5) - quantile(pooled(&HeldOutScores::with_members), 0.5)
          : 0;
  std::vector<double> reliabilities;
  for (const auto& recordings : voices) {
    reliabilities.push_back(reliability(recordings.front()->embedding.speech_s));
  }
  // Half of the pairs may be a man and a woman, who score low; a few are still one person.
  return {quantile(strangers, 0.90), quantile(strangers, 0.975), voices.size(),
          quantile(reliabilities, 0.5), std::max(drop, 0.0)};
}

bool already_fits(const Domain& domain, std::span<const Recording> recordings) {
  std::vector<double> novelties;
  for (const Recording& recording : recordings) {
    novelties.push_back(domain.novelty_of(recording.texture));
  }
  return quantile(novelties, 0.8) < 0.1;
}

}  // namespace

std::optional<Domain> fit_unlabelled(const Domain& before, std::span<const Recording> recordings,
                                     double same_voice) {
  if (recordings.size() < least_unlabelled_recordings) {
    throw std::runtime_error(fmt::format("it found speech in {} of the {} recordings that it takes",
                                         recordings.size(), least_unlabelled_recordings));
  }
  if (already_fits(before, recordings)) return std::nullopt;
  const VoiceGroups voices = group_by_voice(recordings, before, same_voice);
  if (voices.size() < least_unlabelled_voices) {
    throw std::runtime_error(
        fmt::format("the {} recordings seem to hold only {} of the {} different voices it takes",
                    recordings.size(), voices.size(), least_unlabelled_voices));
  }
  Domain domain = before.moved_to(voices);
  domain.impostors = held_out_impostors(before, voices);
  return domain;
}

}  // namespace earmark::vectors
