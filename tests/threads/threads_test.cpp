// The sequencers and the store under std::thread, with no more locking than the flow graph gives.
#include <doctest/doctest.h>

#include <atomic>
#include <mutex>
#include <random>
#include <thread>

#include "graph/in_order.hpp"
#include "graph/scheduler.hpp"
#include "graph/store.hpp"

namespace earmark::graph {
namespace {

/// Runs strands in a random order on four threads, and their events one at a time.
class Pool {
 public:
  using Strand = Sequencer::Strand;
  explicit Pool(std::uint64_t seed) : random_(seed) {}

  /// Before run(), or from an event.
  void add(Strand strand) { waiting_.push_back(std::move(strand)); }

  void run(const std::function<void()>& after_event = [] {}) {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) thread = std::jthread([&] { work(after_event); });
  }

 private:
  void work(const std::function<void()>& after_event) {
    for (std::unique_lock lock(mutex_); running_ > 0 || !waiting_.empty();) {
      Strand strand;
      if (!waiting_.empty()) {
        std::swap(waiting_[random_() % waiting_.size()], waiting_.back());
        strand = std::move(waiting_.back());
        waiting_.pop_back();
        ++running_;
      }
      lock.unlock();
      std::this_thread::yield();
      const Sequencer::Event event = strand ? strand() : nullptr;
      std::this_thread::yield();
      lock.lock();
      if (!strand) continue;
      event();
      after_event();
      --running_;
    }
  }

  std::mutex mutex_;
  std::mt19937_64 random_;
  std::vector<Strand> waiting_;
  std::size_t running_ = 0;
};

/// Four models each add up 400 of 50 segments, all kept in a store that spills some. Returns how
/// many models end with the right sum.
std::size_t right_sums(std::uint64_t seed, Scheduler::Trials trials) {
  constexpr std::size_t segments = 50;
  const NodeType type{.output = type_of<Weight>()};
  const Pipeline pipeline{.nodes = {{"number", &type}}};
  std::vector<Agenda> agendas(4);
  Store store(pipeline, segments + agendas.size(), 600, {});
  const auto put = [&](std::size_t slot, double number) {
    store.put(slot, {std::make_shared<Weight>(Weight{number})});
  };
  const auto get = [&](std::size_t slot) {
    return static_cast<const Weight*>(store.get(slot)->front().get())->value;
  };
  std::mt19937_64 random(seed);
  std::vector<double> sums(agendas.size());
  for (std::size_t model = 0; model < agendas.size(); ++model) {
    agendas[model].model = static_cast<ModelId>(model);
    while (agendas[model].segments.size() < 400) {
      sums[model] +=
          index(agendas[model].segments.emplace_back(static_cast<SegmentId>(random() % segments)));
    }
  }

  Scheduler scheduler(agendas, segments, trials);
  Pool pool(seed);
  std::function<void(const std::vector<Turn>&)> give = [&](const std::vector<Turn>& turns) {
    for (const Turn& turn : turns) {
      pool.add([&, turn]() -> Sequencer::Event {
        const std::size_t slot = segments + index(turn.model);
        double sum = turn.is_first ? 0 : get(slot);
        for (auto i = turn.from; i < turn.to; ++i)
          sum += get(index(agendas[index(turn.model)].segments[i]));
        put(slot, sum);
        return [&, turn] { give(scheduler.turn_done(turn)); };
      });
    }
  };
  give(scheduler.start());
  for (const SegmentId segment : scheduler.preparation_order()) {
    pool.add([&, segment]() -> Sequencer::Event {
      put(index(segment), static_cast<double>(index(segment)));
      return [&, segment] { give(scheduler.segment_ready(segment)); };
    });
  }
  pool.run();
  std::size_t right = 0;
  for (std::size_t model = 0; model < sums.size(); ++model)
    right += get(segments + model) == sums[model];
  return right;
}

}  // namespace

TEST_CASE("models that take their turns in order share a store without a lock") {
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    CHECK(right_sums(seed, Scheduler::Trials::in_order) == 4);
}

// Updating a model whose trials were declared independent is a race. The sanitizer must say so.
TEST_CASE("a planted race" * doctest::skip()) {
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    CHECK(right_sums(seed, Scheduler::Trials::independent) == 4);
}

TEST_CASE("parts of inputs of any length reach the sink in order, with few of them waiting") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    std::vector<std::size_t> lengths(random() % 30);
    std::vector<std::pair<std::size_t, std::size_t>> expected;
    for (std::size_t input = 0; input < lengths.size(); ++input) {
      lengths[input] = random() % 4 == 0 ? 1 + random() % 60 : 1;
      for (std::size_t part = 0; part < lengths[input]; ++part) expected.emplace_back(input, part);
    }
    const InOrderOptions options{1 + seed % 3, seed % 7, std::chrono::hours(seed % 2)};
    std::vector<std::pair<std::size_t, std::size_t>> delivered;
    std::atomic<std::size_t> held = 0;
    InOrder sequencer(options, [&](auto items) {
      for (const auto& item : items) delivered.emplace_back(item->input, item->part);
      held -= items.size();
    });

    Pool pool(seed);
    std::size_t most_held = 0;
    const auto item_at = [&](std::size_t input, std::size_t part) {
      auto item = std::make_shared<Item>();
      item->input = input;
      item->part = part;
      item->is_last = part + 1 == lengths[input];
      item->bytes = 1;
      return item;
    };
    const auto read = [&](const std::shared_ptr<Item>& item) {
      most_held = std::max<std::size_t>(most_held, ++held);
      pool.add([&, item]() -> Sequencer::Event {
        return [&, item] {
          if (!item->is_last) sequencer.add_unread(item_at(item->input, item->part + 1));
          pool.add(
              [&, item]() -> Sequencer::Event { return [&, item] { sequencer.add_ready(item); }; });
        };
      });
    };
    constexpr std::size_t limit = 4;
    std::size_t tokens = limit;
    std::size_t inputs = 0;
    const auto follow_orders = [&] {
      if (inputs == lengths.size()) sequencer.end_source(inputs);
      const Sequencer::Orders orders = sequencer.take_orders();
      for (tokens += orders.tokens; tokens > 0 && inputs < lengths.size(); --tokens)
        read(item_at(inputs++, 0));
      for (const auto& item : orders.reads) read(item);
      for (const auto& turn : orders.turns) pool.add(turn);
    };
    follow_orders();
    pool.run(follow_orders);
    CHECK(sequencer.finished());
    CHECK(delivered == expected);
    CHECK(most_held <= options.waiting_bytes + limit + 2 * options.parts_under_way + 1);
  }
}

}  // namespace earmark::graph
