#include <nlohmann/json.hpp>

#include "apps/study/evaluation/evaluate.hpp"

namespace earmark::evaluation {
namespace {

using Json = nlohmann::ordered_json;

void add_summary(Json& object, const Evaluation& evaluation, const Summary& summary) {
  object["trials"] = summary.targets + summary.nontargets;
  object["targets"] = summary.targets;
  object["nontargets"] = summary.nontargets;
  Json intervals;
  for (std::size_t i = 0; i < metric_names.size(); ++i) {
    const std::string name(metric_names[i]);
    const bool exists = evaluation.has(static_cast<Metric>(i));
    object[name] = exists ? Json(summary.values[i]) : Json();
    if (name.ends_with("dcf")) {
      object[name + "_normalised"] =
          exists ? Json(summary.values[i] / evaluation.costs.default_dcf()) : Json();
    }
    if (exists && summary.intervals) {
      intervals[name] = std::vector{(*summary.intervals)[i].low, (*summary.intervals)[i].high};
    }
  }
  object["min_dcf_threshold"] = summary.best.threshold;
  object[evaluation.resampling.by_speaker ? "speakers" : "models"] = summary.units;
  object["intervals"] = intervals;
}

void add_moments(Json& object, const ScoreMoments& moments) {
  object["trials"] = moments.count;
  object["mean"] = moments.count > 0 ? Json(moments.mean) : Json();
  object["deviation"] = moments.count > 1 ? Json(moments.deviation()) : Json();
}

void add_updates(Json& object, const UpdateCounts& counts) {
  object["correct_updates"] = counts.correct_updates;
  object["correct_rejections"] = counts.correct_rejections;
  object["false_updates"] = counts.false_updates;
  object["missed_updates"] = counts.missed_updates;
  object["missed_adaptation_rate"] = counts.missed_rate();
  object["false_adaptation_rate"] = counts.false_rate();
  object["impostor_weight_share"] = counts.impostor_weight_share;
  object["models"] = counts.models();
  object["corrupted_models"] = counts.corrupted_models();
  object["models_by_false_updates"] = counts.models_by_false_updates;
  object["drift"] = Json::array();
  for (const DriftStage& stage : counts.drift) {
    Json& entry = object["drift"].emplace_back();
    entry["updates_from"] = stage.first;
    entry["updates_to"] = stage.last;
    add_moments(entry["targets"], stage.targets);
    add_moments(entry["nontargets"], stage.nontargets);
  }
}

}  // namespace

std::string json_of(const Evaluation& evaluation) {
  Json object;
  object["label"] = evaluation.label;
  add_summary(object, evaluation, evaluation.all);
  object["failed"] = evaluation.run.failed;
  object["unsure"] = evaluation.run.unsure;
  object["trials_without_key"] = evaluation.run.trials_without_key.count;
  object["keys_without_trial"] = evaluation.run.keys_without_trial.count;
  object["repeated_trials"] = evaluation.run.repeated_trials.count;
  object["miss_cost"] = evaluation.costs.miss;
  object["false_alarm_cost"] = evaluation.costs.false_alarm;
  object["target_prior"] = evaluation.costs.target_prior;
  object["by_gender"] = Json::object();
  for (const auto& [gender, summary] : evaluation.by_gender) {
    add_summary(object["by_gender"][std::string(name_of(gender))], evaluation, summary);
  }
  if (evaluation.updates) add_updates(object["adaptation"], *evaluation.updates);
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace earmark::evaluation
