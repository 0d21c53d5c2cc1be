#include "apps/search/speakers/voice_choice.hpp"

#include <algorithm>
#include <optional>

#include "graph/error.hpp"
#include "nodes/diarization/prompt_finder.hpp"

namespace earmark::speakers {
namespace {

double talk_s(const Sample& voice) { return seconds_of(voice.origin.turns); }

/// A sample that is still in doubt, and the voices that may be the speaker's.
struct Doubt {
  Sample* sample = nullptr;
  std::vector<const Sample*> voices;
};

void take(Sample& sample, const Sample& voice, std::string_view reason) {
  Sample taken = sample_of_voice(sample, voice);
  Turns others;
  for (const Sample& other : sample.voices) {
    if (&other != &voice)
      others.insert(others.end(), other.origin.turns.begin(), other.origin.turns.end());
  }
  taken.remarks.push_back(fmt::format("took voice {}{}, and left out {} with {}", voice.voice,
                                      reason,
                                      graph::counted(sample.voices.size() - 1, "other voice"),
                                      described(tidied(std::move(others)))));
  sample = std::move(taken);
}

/// As one word of a shell's command.
std::string shell_word(const std::string& path) {
  std::string word = path.starts_with('/') ? "'" : "'./";
  for (const char letter : path)
    word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

void ask(Sample& sample, std::string_view question) {
  std::string message = fmt::format("holds {} voices, {}", sample.voices.size(), question);
  for (const Sample& voice : sample.voices) {
    message += fmt::format(". Voice {} has {}", voice.voice, described(voice.origin.turns));
    const diarization::Turn longest = std::ranges::max(
        voice.origin.turns, {}, [](const auto& turn) { return turn.end_s - turn.start_s; });
    sample.hints.push_back(fmt::format(
        "To listen to voice {}: ffplay -nodisp -autoexit -ss {:.1f} -t {:.1f} {}", voice.voice,
        longest.start_s, longest.end_s - longest.start_s, shell_word(sample.origin.path)));
  }
  sample.failure = {graph::Failure::Kind::unusable, message};
}

void take_named(Sample& sample, int number) {
  const auto named = std::ranges::find(sample.voices, number, &Sample::voice);
  if (named != sample.voices.end()) return take(sample, *named, "");
  if (!sample.voices.empty()) return ask(sample, fmt::format("and none is voice {}", number));
  if (number == sample.voice) return;
  sample.failure = {
      graph::Failure::Kind::unusable,
      fmt::format("has no voice {}, only voice {}; leave out --voice", number, sample.voice)};
}

/// The first of two occurrences of a prompt is only known on a second round.
std::vector<Doubt> without_prompts(std::span<Sample* const> mixed, double most_share) {
  std::optional<diarization::PromptFinder> finder;
  if (mixed.size() > 1) finder.emplace();
  const auto prompts_in = [&](const Sample& sample) {
    return finder ? finder->add(sample.voices_fingerprint, sample.origin.content).turns() : Turns();
  };
  for (const Sample* sample : mixed) prompts_in(*sample);
  std::vector<Doubt> doubts;
  for (Sample* sample : mixed) {
    const Turns prompts = uncut(prompts_in(*sample), sample->origin.turns);
    Doubt& doubt = doubts.emplace_back(Doubt{sample});
    for (const Sample& voice : sample->voices) {
      const double live_s = seconds_of(without(voice.origin.turns, prompts));
      if (live_s > (1 - most_share) * talk_s(voice)) doubt.voices.push_back(&voice);
    }
  }
  return doubts;
}

graph::Model model_of(std::span<const Sample* const> voices, const Scorer& scorer) {
  graph::Model model;
  scorer.enrol(model, voices.size(), [&](std::size_t i) { return voices[i]->voiceprint; });
  return model;
}

const Sample* main_voice(const Doubt& doubt, const Scorer& scorer,
                         const VoiceChoiceOptions& options) {
  if (doubt.voices.empty()) return nullptr;
  const Sample* longest =
      std::ranges::max(doubt.voices, {}, [](auto* voice) { return talk_s(*voice); });
  double all_s = 0, own_s = talk_s(*longest);
  for (const Sample* voice : doubt.voices) all_s += talk_s(*voice);
  // Too little speech for a model leaves the voices apart.
  graph::failure_of([&] {
    const graph::Model model = model_of({&longest, 1}, scorer);
    for (const Sample* voice : doubt.voices) {
      if (voice == longest) continue;
      const TrialResult trial = scorer.compare(model, scorer.values_of(voice->voiceprint));
      if (trial.chance <= options.same_person_chance) own_s += talk_s(*voice);
    }
  });
  return own_s >= options.main_share * all_s ? longest : nullptr;
}

/// A voice of a doubt, and how seldom any of as many strangers would be as like a model.
struct Likeliest {
  const Sample* voice = nullptr;
  double rate = 1;
};

Likeliest likeliest_in(const Doubt& doubt, const graph::Model& model, const Scorer& scorer) {
  Likeliest best;
  for (const Sample* voice : doubt.voices) {
    const double rate = scorer.compare(model, scorer.values_of(voice->voiceprint)).chance *
                        static_cast<double>(doubt.voices.size());
    if (rate < best.rate) best = {voice, rate};
  }
  return best;
}

/// One voice from each doubt, and the rate of the least sure of them.
struct Chain {
  std::vector<const Sample*> voices;
  double rate = 0;
};

/// Follows a voice of the first doubt through the others. The surest is taken first, so that the
/// model has grown when it comes to the hardest.
Chain chain_from(const Sample* first, std::span<const Doubt> doubts, const Scorer& scorer,
                 double highest_rate) {
  Chain chain{std::vector<const Sample*>(doubts.size())};
  std::vector<const Sample*> members{chain.voices[0] = first};
  while (members.size() < doubts.size() && chain.rate <= highest_rate) {
    const graph::Model model = model_of(members, scorer);
    Likeliest surest;
    std::size_t place = 0;
    for (std::size_t i = 1; i < doubts.size(); ++i) {
      const Likeliest found =
          chain.voices[i] ? Likeliest() : likeliest_in(doubts[i], model, scorer);
      if (found.rate >= surest.rate) continue;
      surest = found;
      place = i;
    }
    members.push_back(chain.voices[place] = surest.voice);
    chain.rate = std::max(chain.rate, surest.rate);
  }
  return chain;
}

/// Null for each doubt that stays. `known` are the samples whose voice is settled.
std::vector<const Sample*> shared_voices(std::span<const Doubt> doubts,
                                         std::span<const Sample* const> known, const Scorer& scorer,
                                         const VoiceChoiceOptions& options) {
  std::vector<const Sample*> shared(doubts.size());
  if (!known.empty()) {
    const graph::Model model = model_of(known, scorer);
    for (std::size_t i = 0; i < doubts.size(); ++i) {
      const Likeliest best = likeliest_in(doubts[i], model, scorer);
      if (best.rate <= options.shared_rate) shared[i] = best.voice;
    }
  } else if (doubts.size() > 1) {
    std::vector<Chain> chains;
    for (const Sample* voice : doubts[0].voices) {
      Chain chain = chain_from(voice, doubts, scorer, options.rival_rate);
      if (chain.rate <= options.rival_rate) chains.push_back(std::move(chain));
    }
    if (chains.size() == 1 && chains[0].rate <= options.shared_rate) shared = chains[0].voices;
  }
  return shared;
}

}  // namespace

void choose_voices(std::span<Sample> samples, const Scorer& scorer,
                   const VoiceChoiceOptions& options) {
  std::vector<Sample*> mixed;
  for (Sample& sample : samples) {
    if (!sample.failure && sample.excerpt.voice) take_named(sample, *sample.excerpt.voice);
    if (!sample.failure && !sample.voices.empty()) mixed.push_back(&sample);
  }
  std::vector<Doubt> doubts;
  for (const Doubt& doubt : without_prompts(mixed, options.most_prompt_share)) {
    if (const Sample* voice = main_voice(doubt, scorer, options)) {
      take(*doubt.sample, *voice, ", as nearly all the live talk is that person's");
    } else {
      doubts.push_back(doubt);
    }
  }
  if (doubts.empty()) return;
  std::vector<const Sample*> known;
  for (const Sample& sample : samples) {
    if (sample.voiceprint && !sample.failure) known.push_back(&sample);
  }
  std::vector<const Sample*> shared(doubts.size());
  // A model that cannot be made leaves the doubts as they are.
  graph::failure_of([&] { shared = shared_voices(doubts, known, scorer, options); });
  for (std::size_t i = 0; i < doubts.size(); ++i) {
    if (shared[i] != nullptr) {
      take(*doubts[i].sample, *shared[i], ", which is in the other recordings too");
    } else {
      ask(*doubts[i].sample,
          samples.size() == 1
              ? "so say with --voice N which to enrol"
              : "and which is the speaker's is unclear; enrol it alone with --voice N");
    }
  }
}

}  // namespace earmark::speakers
