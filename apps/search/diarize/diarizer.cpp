#include "apps/search/diarize/diarizer.hpp"

#include <algorithm>

#include "apps/search/diarize/namer.hpp"
#include "graph/error.hpp"
#include "nodes/diarization/linking.hpp"
#include "nodes/diarization/recording_scope.hpp"

namespace earmark::diarize {
namespace {

/// A turn that a window's end has cut is whole again across a gap this short.
constexpr double seam_s = 0.05;

/// Gathers a recording's windows.
class Gatherer {
 public:
  explicit Gatherer(std::optional<int> speakers) : linker_(speakers) {}

  void add(const scan::WindowVoices& window, std::span<const Naming> namings) {
    for (const scan::SideTalkers& side : window.talkers) {
      const std::size_t first = namings_.size();
      linker_.add(side.diarization);
      for (const diarization::Talker& talker : side.diarization.talkers) {
        for (const diarization::Turn& turn : talker.turns) {
          turns_.push_back({{window.start_s + turn.start_s, window.start_s + turn.end_s},
                            side.side,
                            namings_.size()});
        }
        namings_.emplace_back();
      }
      for (std::size_t i = 0; i < namings.size(); ++i) {
        const scan::Voice& voice = window.voices[i];
        if (voice.side == side.side) namings_[first + voice.talker] = namings[i];
      }
    }
  }

  void finish(Conversation& conversation) {
    const std::vector<std::size_t> people = linker_.finish();
    std::vector<Naming> surest;
    for (std::size_t talker = 0; talker < people.size(); ++talker) {
      if (people[talker] == surest.size()) surest.emplace_back();
      Naming& naming = surest[people[talker]];
      if (namings_[talker].rate < naming.rate) naming = namings_[talker];
    }
    for (const Naming& naming : surest) conversation.people.push_back({naming.speaker});
    std::ranges::stable_sort(turns_, {},
                             [](const SpokenTurn& spoken) { return spoken.turn.start_s; });
    std::vector<std::optional<std::size_t>> latest(surest.size());
    for (SpokenTurn spoken : turns_) {
      spoken.person = people[spoken.person];
      conversation.people[spoken.person].talk_s += spoken.turn.end_s - spoken.turn.start_s;
      std::optional<std::size_t>& position = latest[spoken.person];
      SpokenTurn* before = position ? &conversation.turns[*position] : nullptr;
      if (before && before->side == spoken.side &&
          spoken.turn.start_s - before->turn.end_s < seam_s) {
        before->turn.end_s = std::max(before->turn.end_s, spoken.turn.end_s);
      } else {
        position = conversation.turns.size();
        conversation.turns.push_back(spoken);
      }
    }
  }

 private:
  diarization::TalkerLinker linker_;
  std::vector<SpokenTurn> turns_;  ///< Each with its talker in place of its person.
  std::vector<Naming> namings_;    ///< For each talker.
};

}  // namespace

std::string Conversation::label_of(std::size_t person) const {
  const std::string& speaker = people.at(person).speaker;
  return speaker.empty() ? fmt::format("voice{}", person + 1) : speaker;
}

void diarize(const std::vector<std::string>& paths, const graph::System& system,
             const DiarizeOptions& options, const graph::Resources& resources,
             const std::function<void(const Conversation&)>& take) {
  graph::Observer& observer = *resources.observer;
  const speakers::Extractor extractor(
      options.speakers ? diarization::with_speaker_count(system, *options.speakers) : system,
      observer);
  std::optional<Namer> namer;
  if (options.database != nullptr) namer.emplace(*options.database, system, observer);
  Gatherer gatherer(options.speakers);
  const auto arrive = [&](const scan::Arrival& arrival) {
    const scan::Recording& recording = *arrival.recording;
    if (recording.kind != audio::Entry::Kind::audio) return;
    if (arrival.window) {
      for (const std::string& remark : arrival.window->remarks) {
        observer.note(graph::about(recording.path, remark));
      }
      return gatherer.add(*arrival.window, namer ? namer->name(*arrival.window, recording.path)
                                                 : std::vector<Naming>());
    }
    Conversation conversation{recording.path};
    conversation.has_failed = !arrival.failure.empty();
    conversation.has_failed ? observer.failure(recording.path, arrival.failure)
                            : gatherer.finish(conversation);
    gatherer = Gatherer(options.speakers);
    take(conversation);
  };
  scan::extract_voices(
      paths, extractor, resources,
      {.first_needed = [](const scan::Recording&) { return 0; },
       .take = [&](const auto& arrivals) { std::ranges::for_each(arrivals, arrive); },
       .should_stop = [] { return false; },
       .wants_voices = namer.has_value()});
}

}  // namespace earmark::diarize
