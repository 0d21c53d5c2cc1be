#include "nodes/lists/key_join.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>
#include <tuple>

namespace earmark::lists {
namespace {

struct KeyEntry {
  std::uint32_t segment = 0;
  std::uint32_t row = 0;
  Side side = Side::unnamed;
  bool is_target = false;
  std::optional<Side> used_by;
};

/// The key's rows grouped by model, then sorted by segment and side.
class KeyIndex {
 public:
  explicit KeyIndex(const TrialList& key)
      : starts_(key.models.size() + 1), entries_(key.trials.size()) {
    for (const ListedTrial& trial : key.trials) ++starts_[trial.model + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<std::size_t> next = starts_;
    for (std::uint32_t row = 0; row < key.trials.size(); ++row) {
      const ListedTrial& trial = key.trials[row];
      entries_[next[trial.model]++] = {trial.segment, row, trial.side, trial.is_target == true};
    }
    for (std::uint32_t model = 0; model < key.models.size(); ++model) {
      std::ranges::sort(of_model(model), [](const KeyEntry& a, const KeyEntry& b) {
        return std::tie(a.segment, a.side, a.row) < std::tie(b.segment, b.side, b.row);
      });
    }
  }

  std::span<KeyEntry> of_model(std::uint32_t model) {
    return std::span(entries_).subspan(starts_[model], starts_[model + 1] - starts_[model]);
  }

  /// The first entry for this side; failing that, for a side that one of the lists left out.
  KeyEntry* find(std::uint32_t model, std::uint32_t segment, Side side) {
    const auto all = of_model(model);
    const auto [first, end] = std::equal_range(
        all.begin(), all.end(), KeyEntry{segment},
        [](const KeyEntry& a, const KeyEntry& b) { return a.segment < b.segment; });
    if (first == end) return nullptr;
    const auto exact = std::ranges::lower_bound(first, end, side, {}, &KeyEntry::side);
    if (exact != end && exact->side == side) return &*exact;
    if (side != Side::unnamed) return first->side == Side::unnamed ? &*first : nullptr;
    return first->side == (end - 1)->side ? &*first : nullptr;
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<KeyEntry> entries_;
};

TrialTally check_and_count_unused(KeyIndex& index, const TrialList& key) {
  TrialTally unused;
  for (std::uint32_t model = 0; model < key.models.size(); ++model) {
    const KeyEntry* original = nullptr;
    for (const KeyEntry& entry : index.of_model(model)) {
      if (!original || original->segment != entry.segment || original->side != entry.side) {
        original = &entry;
        if (!entry.used_by) unused.add(key, key.trials[entry.row]);
      } else if (original->is_target != entry.is_target) {
        throw std::runtime_error(
            fmt::format("{} has the opposite answer on line {}; remove one, or give each its side",
                        key.describe(key.trials[entry.row]), key.trials[original->row].line));
      }
    }
  }
  return unused;
}

}  // namespace

KeyJoin join_key(const TrialList& list, const TrialList& key) {
  const auto models = match_names(list.models, key.models);
  const auto segments = match_names(list.segments, key.segments);
  KeyIndex index(key);
  KeyJoin join{.genders = list.genders};
  for (std::size_t model = 0; model < models.size(); ++model) {
    if (models[model] && join.genders[model] == Gender::unknown) {
      join.genders[model] = key.genders[*models[model]];
    }
  }
  join.is_target.reserve(list.trials.size());
  for (const ListedTrial& trial : list.trials) {
    const auto model = models[trial.model];
    const auto segment = segments[trial.segment];
    KeyEntry* const entry = model && segment ? index.find(*model, *segment, trial.side) : nullptr;
    join.is_target.push_back(entry ? std::optional(entry->is_target) : std::nullopt);
    if (!entry) {
      join.trials_without_key.add(list, trial);
    } else if (!entry->used_by) {
      entry->used_by = trial.side;
    } else if (entry->used_by == trial.side) {
      join.repeated_trials.add(list, trial);
    } else if (entry->is_target && entry->side == Side::unnamed) {
      throw std::runtime_error(key.describe(key.trials[entry->row]) +
                               " is a target, and two sides of it were tried; add its side");
    }
  }
  join.keys_without_trial = check_and_count_unused(index, key);
  return join;
}

}  // namespace earmark::lists
