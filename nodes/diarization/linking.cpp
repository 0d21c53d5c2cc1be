#include "nodes/diarization/linking.hpp"

#include <algorithm>
#include <cmath>

#include "nodes/numeric/algebra.hpp"

namespace earmark::diarization {

void TalkerLinker::add(const Diarization& window) {
  if (window.talkers.empty()) return;
  ++windows_;
  likeness_ = window.likeness;
  for (const Talker& talker : window.talkers) {
    Cluster& cluster = clusters_.emplace_back(Cluster{talker.embedding, seconds_of(talker.turns)});
    const float length = std::sqrt(numeric::dot(cluster.sum, cluster.sum));
    for (float& value : cluster.sum) value *= length > 0 ? cluster.seconds / length : 0;
    firsts_.push_back(earlier_.size());
    earlier_.push_back(earlier_.size());
  }
  if (clusters_.size() < 2 * most_remembered_) return;
  // Merges are put off as long as there is room, since more speech makes them surer.
  const std::size_t kept = std::max(most_remembered_, count_.value_or(0));
  merge(count_ ? CountRange{kept, kept} : CountRange{kept});
  while (clusters_.size() > kept) forget_quietest();
}

void TalkerLinker::merge(CountRange range) {
  const std::vector<std::size_t> positions = agglomerate(clusters_, likeness_, range);
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] == firsts.size()) firsts.push_back(firsts_[i]);
    earlier_[firsts_[i]] = firsts[positions[i]];
  }
  firsts_ = std::move(firsts);
}

void TalkerLinker::forget_quietest() {
  const auto quietest = std::ranges::min_element(clusters_, {}, &Cluster::seconds);
  firsts_.erase(firsts_.begin() + (quietest - clusters_.begin()));
  clusters_.erase(quietest);
}

std::vector<std::size_t> TalkerLinker::finish() {
  if (count_) {
    merge({*count_, *count_});
  } else if (windows_ > 1) {
    merge({});
  }
  std::vector<std::size_t> people(earlier_.size());
  for (std::size_t talker = 0, count = 0; talker < people.size(); ++talker) {
    people[talker] = earlier_[talker] == talker ? count++ : people[earlier_[talker]];
  }
  return people;
}

}  // namespace earmark::diarization
