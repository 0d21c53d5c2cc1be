#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <span>

#include "graph/sequencer.hpp"

namespace earmark::graph {

struct InOrderOptions {
  std::size_t parts_under_way = 2;  ///< Besides inputs' first parts, which the limiter bounds.
  std::size_t waiting_bytes = 0;    ///< With more in finished items, nothing more is started.
  /// Items gather for this long, for a sink that pays for each call, as a commit does.
  std::chrono::milliseconds interval{0};
};

/// The sequencer for input that is not known in advance. It has one turn out at a time, which
/// hands the sink the next items in the source's order. Memory stays bounded, be the input one
/// long recording or many short ones.
class InOrder : public Sequencer {
 public:
  using Sink = std::function<void(std::span<const std::shared_ptr<Item>>)>;
  InOrder(InOrderOptions options, Sink sink) : options_(options), sink_(std::move(sink)) {}

  void add_unread(std::shared_ptr<Item> item) override;
  void add_ready(const std::shared_ptr<Item>& item) override;
  void end_source(std::size_t inputs) override { inputs_ = inputs; }
  Orders take_orders() override;
  bool finished() const override { return is_all_ready() && due_.empty() && !has_turn_out_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Position = std::pair<std::size_t, std::size_t>;  ///< An input and its part.

  bool is_all_ready() const { return next_.first == inputs_; }
  void give_turn();

  InOrderOptions options_;
  Sink sink_;
  std::optional<std::size_t> inputs_;
  std::map<Position, std::shared_ptr<Item>> unread_;
  std::map<Position, std::shared_ptr<Item>> early_;  ///< Ready, behind one that is not.
  std::vector<std::shared_ptr<Item>> due_;
  Position next_;  ///< The first that is not ready.
  std::size_t parts_under_way_ = 0;
  std::size_t waiting_bytes_ = 0;
  int tokens_ = 0;
  bool has_turn_out_ = false;
  Clock::time_point last_turn_ = Clock::now();
};

}  // namespace earmark::graph
