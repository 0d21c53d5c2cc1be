#include "nodes/adaptation/speaker_model.hpp"

#include <algorithm>
#include <cmath>
#include "graph/failure.hpp"

namespace earmark::adaptation {
namespace {

/// Equations 1-3, centred on the UBM. Without `current`, the posteriors are the UBM's.
gmm::Statistics statistics_under(const gmm::ShiftedMeans* current, const gmm::Mixture& background,
                                 const gmm::Frames& frames, const gmm::Selection& selection,
                                 Posteriors posteriors) {
  if (posteriors == Posteriors::full) {
    return gmm::collect_fully(background, frames,
                              current != nullptr ? current->mixture(background) : background);
  }
  if (current == nullptr) return gmm::collect(background, frames, selection);
  return gmm::collect(background, frames, current->reweigh(selection, frames));
}

/// The alpha that factors 2-4 give to every Gaussian.
double shared_factor(const Update& update, double model_frames, double frames, double weight) {
  frames *= weight;
  if (update.factor == Factor::frame_quotient) {
    return frames > model_frames ? 0.75 : frames / model_frames;
  }
  // The floor shrinks with the weight, or the most doubtful segment would count as a sure one.
  const double floor = update.clamp[0] * std::min(weight, 1.0);
  return std::min(std::max(frames / (frames + model_frames), floor), update.clamp[1]);
}

}  // namespace

double SpeakerModel::score(const gmm::Alignment& segment) const {
  if (segment.frames.size() == 0) throw graph::NothingToUse("no speech was found to score");
  return means.log_ratio(segment.selection(gender), segment.frames) / segment.frames.size();
}

void SpeakerModel::loaded() const {
  if (gender <= gmm::Gender::unknown && frames > 0) return;
  throw std::runtime_error("a stored speaker model has no valid gender or frame count");
}

SpeakerModel enrol(const gmm::Ubm& ubm, const gmm::Alignments& speech, gmm::Gender gender,
                   const Enrolment& enrolment) {
  SpeakerModel model{.gender = gender};
  for (const gmm::Alignment* part : speech) model.frames += part->frames.size();
  if (model.frames == 0) throw graph::NothingToUse("no speech was found to enrol from");
  if (gender == gmm::Gender::unknown) model.gender = ubm.likeliest_gender(speech);
  const gmm::Mixture& background = ubm.mixture(model.gender);
  for (int iteration = 0; iteration < enrolment.iterations; ++iteration) {
    const gmm::Statistics statistics = gmm::sum_in_order(speech.size(), [&](std::size_t i) {
      return statistics_under(iteration > 0 ? &model.means : nullptr, background, speech[i]->frames,
                              speech[i]->selection(model.gender), enrolment.posteriors);
    });
    model.means = gmm::ShiftedMeans(background, gmm::map_shifts(statistics, enrolment.relevance));
  }
  return model;
}

SpeakerModel adapt(const gmm::Ubm& ubm, const SpeakerModel& model, const gmm::Alignment& segment,
                   double weight, const Update& update) {
  if (segment.frames.size() == 0 || !std::isfinite(weight) || weight <= 0) return model;
  const gmm::Mixture& background = ubm.mixture(model.gender);
  const gmm::Statistics seen = statistics_under(&model.means, background, segment.frames,
                                                segment.selection(model.gender), update.posteriors);
  const bool by_relevance = update.factor == Factor::relevance;
  const double shared = shared_factor(update, model.frames, seen.frames, weight);
  numeric::Matrix shifts = model.means.shifts(background);
  for (std::size_t g = 0; g < background.size(); ++g) {
    const double count = seen.counts[g];
    if (count <= 0 || (!by_relevance && count < update.min_count)) continue;
    const double alpha =
        by_relevance ? weight * count / (weight * count + update.relevance) : shared;
    const auto kept = static_cast<float>(1 - alpha);
    const auto taken = static_cast<float>(alpha / count);
    const std::span<float> shift = shifts.row(g);
    const std::span<const float> first = seen.first.row(g);
    for (std::size_t d = 0; d < shift.size(); ++d) shift[d] = taken * first[d] + kept * shift[d];
  }
  return {gmm::ShiftedMeans(background, shifts), model.gender, model.frames + weight * seen.frames};
}

}  // namespace earmark::adaptation
