#include "graph/run.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "graph/hash.hpp"
#include "graph/scheduler.hpp"
#include "graph/segment_chain.hpp"
#include "graph/store.hpp"
#include "graph/trial_executor.hpp"

namespace earmark::graph {
namespace {

using Cause = std::shared_ptr<const std::string>;

/// The sequencer for a job: it hands a model its next trials once their segments are ready.
class ByModel : public Sequencer {
 public:
  ByModel(Scheduler scheduler, std::function<void(const Turn&)> take)
      : scheduler_(std::move(scheduler)), take_(std::move(take)) {
    give(scheduler_.start());
  }

  // The token returns before any model waits: holding it longer deadlocks on shuffled lists.
  void add_ready(const std::shared_ptr<Item>& item) override {
    Sequencer::add_ready(item);
    give(scheduler_.segment_ready(item->segments.front().id));
  }
  bool finished() const override { return scheduler_.finished(); }

 private:
  void give(const std::vector<Turn>& turns) {
    for (const Turn& turn : turns) {
      orders_.turns.emplace_back([this, turn]() -> Event {
        take_(turn);
        return [this, turn] { give(scheduler_.turn_done(turn)); };
      });
    }
  }

  Scheduler scheduler_;
  std::function<void(const Turn&)> take_;
};

class JobRun {
 public:
  JobRun(const System& system, const Job& job, const RunOptions& options,
         const Resources& resources)
      : system_(system),
        job_(job),
        options_(options),
        resources_(resources),
        executor_(system, options.feedback, *resources.observer, options.inputs_of_node),
        store_(system.pipeline, job.segments.size() + job.models.size(), resources.memory_bytes,
               resources.spill_folder),
        segments_(job.segments.size()),
        models_(job.models.size()) {
    results_.columns = result_columns(system.pipeline, options.feedback);
    results_.values.assign(job.trials.size() * results_.columns.size(), 0);
    results_.failures.resize(job.trials.size());
    if (options.keep_models) results_.models.resize(job.models.size());
    if (job.trials.size() > std::numeric_limits<std::uint32_t>::max()) fail("too many trials");
    for (std::uint32_t trial = 0; trial < job.trials.size(); ++trial) {
      models_.at(index(job.trials[trial].model)).trials.push_back(trial);
    }
  }

  Results run() && {
    Scheduler scheduler(
        agendas(), job_.segments.size(),
        executor_.adapts() ? Scheduler::Trials::in_order : Scheduler::Trials::independent);
    std::vector<Step> steps =
        segment_steps(system_, system_.pipeline.end_of(Scope::segment), resources_);
    steps.push_back(reporting_step(*resources_.observer));
    steps.emplace_back([this](Envelope& envelope) { store_segment(envelope); });
    const std::vector<SegmentId> order = scheduler.preparation_order();
    ByModel sequencer(std::move(scheduler), [this](const Turn& turn) { take(turn); });
    run_flow(listed_source(job_.segments, order), {.segment = steps}, sequencer,
             *resources_.observer);
    return std::move(results_);
  }

 private:
  struct SegmentRecord {
    std::atomic<std::uint32_t> uses_left = 0;
    Cause failure;
  };
  struct ModelRecord {
    std::vector<std::uint32_t> trials;
    std::atomic<std::uint32_t> trials_done = 0;
    Cause failure;
    std::string key;  ///< Of its rows in the cache; empty when they are not kept.
  };

  /// What the models need whose rows are not in the cache.
  std::vector<Agenda> agendas() {
    const bool reuses_rows = resources_.cache != nullptr && !options_.keep_models &&
                             !options_.on_row && !options_.inputs_of_node;
    const std::string fingerprint = reuses_rows ? system_.fingerprint() : "";
    std::vector<Agenda> agendas;
    for (std::size_t model = 0; model < models_.size(); ++model) {
      Agenda agenda{static_cast<ModelId>(model)};
      if (job_.models[model].state.empty()) agenda.segments = job_.models[model].enrolment;
      agenda.enrolment_count = agenda.segments.size();
      for (const auto trial : models_[model].trials) {
        agenda.segments.push_back(job_.trials[trial].segment);
      }
      if (reuses_rows && restore_rows(agenda, fingerprint)) continue;
      for (const SegmentId segment : agenda.segments) {
        if (segments_.at(index(segment)).uses_left++ == 0) ++segments_to_do_;
      }
      trials_to_do_ += models_[model].trials.size();
      agendas.push_back(std::move(agenda));
    }
    return agendas;
  }

  bool restore_rows(const Agenda& agenda, const std::string& fingerprint) {
    const Model& model = job_.models[index(agenda.model)];
    ModelRecord& record = models_[index(agenda.model)];
    std::string facts =
        to_bytes(fingerprint, options_.feedback, model.name, model.labels, agenda.enrolment_count);
    ByteWriter add(&facts);
    for (const SegmentId id : agenda.segments) {
      const Segment& segment = job_.segments.at(index(id));
      if (segment.identity.empty() || !model.state.empty()) return false;
      add(segment.identity, segment.labels);
    }
    for (const auto trial : record.trials) add(job_.trials[trial].is_target);
    record.key = hash_bytes(facts);
    const auto bytes = resources_.cache->find("models", record.key);
    if (!bytes) return false;
    ByteReader reader(*bytes);
    for (const auto trial : record.trials) {
      for (double& value : results_.row(trial)) reader(value);
    }
    return true;
  }

  void keep_rows(const ModelRecord& record) const {
    std::string bytes;
    ByteWriter writer(&bytes);
    for (const auto trial : record.trials) {
      if (results_.failures[trial]) return;
      for (const double value : results_.row(trial)) writer(value);
    }
    resources_.cache->keep("models", record.key, bytes);
  }

  void store_segment(Envelope& envelope) {
    const std::size_t segment = index(envelope.id);
    if (!envelope.failure) {
      store_.put(segment, std::move(envelope.values));
    } else {
      segments_[segment].failure = std::make_shared<std::string>(
          about(job_.segments[segment].name, envelope.failure.message));
    }
    // Shuffled lists finish most trials only once nearly every segment is there.
    const std::size_t done = ++segments_done_;
    resources_.observer->progress("segments", done, segments_to_do_);
  }

  void release(SegmentId segment) {
    if (--segments_[index(segment)].uses_left == 0) store_.erase(index(segment));
  }

  Cause report(const std::string& item, const Failure& cause) const {
    if (!cause) return nullptr;
    resources_.observer->failure(item, cause.message);
    return std::make_shared<std::string>(about(item, cause.message));
  }

  ModelState enrol(const Model& model, ModelRecord& record) {
    if (!model.state.empty()) return model.state;
    std::vector<std::shared_ptr<const Values>> enrolment;
    for (const SegmentId segment : model.enrolment) {
      const Cause& failure = segments_[index(segment)].failure;
      if (failure) {
        record.failure = failure;
      } else {
        enrolment.push_back(store_.get(index(segment)));
      }
      release(segment);
    }
    ModelState state;
    if (!record.failure) {
      record.failure = report("model " + model.name,
                              failure_of([&] { state = executor_.enrol(model, enrolment); }));
    }
    return state;
  }

  /// A strand: one model's consecutive trials.
  void take(const Turn& turn) {
    const Model& model = job_.models[index(turn.model)];
    ModelRecord& record = models_[index(turn.model)];
    const std::size_t slot = job_.segments.size() + index(turn.model);
    ModelState state = turn.is_first ? enrol(model, record) : *store_.get(slot);
    bool changed = turn.is_first;
    for (std::uint32_t i = turn.from; i < turn.to; ++i) {
      const std::size_t trial = record.trials[i];
      const SegmentId segment = job_.trials[trial].segment;
      Cause& failure = results_.failures[trial];
      failure = record.failure ? record.failure : segments_[index(segment)].failure;
      if (!failure) {
        const auto values = store_.get(index(segment));
        const Failure cause = failure_of([&] { changed |= run_trial(trial, state, *values); });
        if (cause) {
          failure = report(model.name + " against " + job_.segments[index(segment)].name, cause);
        } else if (options_.on_row) {
          options_.on_row(trial, results_.row(trial));
        }
      }
      release(segment);
    }

    const std::uint32_t count = turn.to - turn.from;
    if ((record.trials_done += count) == record.trials.size()) {
      store_.erase(slot);
      if (!record.key.empty()) keep_rows(record);
      if (options_.keep_models) results_.models[index(turn.model)] = std::move(state);
    } else if (changed) {
      store_.put(slot, std::move(state));
    }
    const std::size_t done = trials_done_ += count;
    if (segments_done_ == segments_to_do_) {
      resources_.observer->progress("trials", done, trials_to_do_);
    }
  }

  /// Returns whether the model changed.
  bool run_trial(std::size_t position, ModelState& state, const Values& segment) {
    const Trial& trial = job_.trials[position];
    const Call call{.segment = &job_.segments[index(trial.segment)],
                    .model = &job_.models[index(trial.model)],
                    .is_target = trial.is_target};
    Outcome outcome = executor_.score(call, state, segment);
    const std::span<double> row = results_.row(position);
    std::ranges::copy(outcome.row, row.begin());
    if (options_.inputs_of_node) options_.on_inputs(position, std::move(outcome.inputs));
    executor_.adapt(call, state, segment, outcome);
    if (executor_.adapts()) row.back() = outcome.weight.value;
    return outcome.weight.value > 0;
  }

  const System& system_;
  const Job& job_;
  const RunOptions& options_;
  const Resources& resources_;
  TrialExecutor executor_;
  Store store_;  ///< Segments, then models.
  std::vector<SegmentRecord> segments_;
  std::vector<ModelRecord> models_;
  Results results_;
  std::size_t segments_to_do_ = 0;
  std::size_t trials_to_do_ = 0;
  std::atomic<std::size_t> segments_done_ = 0;
  std::atomic<std::size_t> trials_done_ = 0;
};

}  // namespace

std::vector<std::string> result_columns(const Pipeline& pipeline, Feedback feedback) {
  std::vector<std::string> columns = trial_outputs(pipeline);
  if (feedback != Feedback::off) columns.emplace_back("weight");
  return columns;
}

Results run(const System& system, const Job& job, const RunOptions& options,
            const Resources& resources) {
  return JobRun(system, job, options, resources).run();
}

}  // namespace earmark::graph
