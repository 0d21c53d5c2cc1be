#include "apps/search/scan/opening.hpp"

namespace earmark::scan {
namespace {

/// Short clips often come in a folder for each speaker, so more of them are looked through.
constexpr double ample_speech_s = 2.5 * 3600;
/// These bound the wait in an archive of copies, of very short clips, or with hardly any speech.
constexpr std::size_t most_held_voices = 3000;
constexpr std::size_t most_held_pieces = 20'000;
/// After an hour, one recording mostly repeats its talkers.
constexpr std::int64_t sampled_stretches = 12;
constexpr std::size_t bytes_per_release = 1 << 20;

}  // namespace

bool Opening::is_complete() const {
  return (different_voices_ >= cohort_voices && speech_s_ >= ample_speech_s) ||
         voices_ >= most_held_voices || held_.size() >= most_held_pieces;
}

void Opening::add(std::vector<Piece> pieces) {
  for (Piece& piece : pieces) {
    const std::optional<Stretch> stretch = std::exchange(piece.stretch, std::nullopt);
    Held& held = held_.emplace_back(Held{std::move(piece)});
    if (!stretch) continue;
    held.stretch = disk_.write(graph::to_bytes(*stretch));
    for (const Voice& voice : stretch->voices) {
      if (is_complete()) break;
      ++voices_;
      if (prints_.contains(voice.sound)) continue;
      ++different_voices_;
      if (stretch->number < sampled_stretches) prints_[voice.sound] = disk_.write(voice.print);
      speech_s_ += speakers::seconds_of(voice.turns());
    }
  }
}

std::vector<std::string> Opening::sample() const {
  std::vector<std::string> sounds;
  for (const auto& [sound, extent] : prints_) {
    if (sounds.size() < cohort_voices) sounds.push_back(sound);
  }
  return sounds;
}

graph::Snapshot Opening::print_of(const std::string& sound) const {
  return std::make_shared<std::string>(disk_.read(prints_.at(sound)));
}

void Opening::release(const std::function<void(std::span<Piece>)>& take) {
  std::vector<Piece> pieces;
  std::size_t bytes = 0;
  for (Held& held : held_) {
    Piece& piece = pieces.emplace_back(std::move(held.piece));
    if (held.stretch) {
      piece.stretch = graph::from_bytes<Stretch>(disk_.read(*held.stretch));
      bytes += held.stretch->size;
    }
    if (bytes < bytes_per_release && &held != &held_.back()) continue;
    take(pieces);
    pieces.clear();
    bytes = 0;
  }
}

}  // namespace earmark::scan
