#include "graph/in_order.hpp"

namespace earmark::graph {

void InOrder::add_unread(std::shared_ptr<Item> item) {
  const Position position{item->input, item->part};
  unread_[position] = std::move(item);
}

void InOrder::add_ready(const std::shared_ptr<Item>& item) {
  if (item->part > 0) --parts_under_way_;
  if (item->is_last) ++tokens_;
  waiting_bytes_ += item->bytes;
  early_[{item->input, item->part}] = item;
  while (auto next = early_.extract(next_)) {
    next_ = next.mapped()->is_last ? Position{next_.first + 1, 0}
                                   : Position{next_.first, next_.second + 1};
    due_.push_back(std::move(next.mapped()));
  }
}

Sequencer::Orders InOrder::take_orders() {
  const bool is_time = 2 * waiting_bytes_ >= options_.waiting_bytes || is_all_ready() ||
                       Clock::now() >= last_turn_ + options_.interval;
  if (!has_turn_out_ && !due_.empty() && is_time) give_turn();

  const bool has_room = waiting_bytes_ <= options_.waiting_bytes;
  while (!unread_.empty()) {
    // When all that waits is behind one input, only reading its next few parts makes room.
    const Position first = unread_.begin()->first;
    const bool makes_room = first.first == next_.first &&
                            first.second < next_.second + options_.parts_under_way &&
                            !has_turn_out_;
    const bool has_place = parts_under_way_ < options_.parts_under_way;
    if (!has_place || !(has_room || makes_room)) break;
    orders_.reads.push_back(std::move(unread_.extract(first).mapped()));
    ++parts_under_way_;
  }
  if (has_room && unread_.empty()) orders_.tokens = std::exchange(tokens_, 0);
  return Sequencer::take_orders();
}

void InOrder::give_turn() {
  has_turn_out_ = true;
  // Shared, so that the flow's copies of the strand do not keep the items alive.
  const auto items = std::make_shared<std::vector<std::shared_ptr<Item>>>(std::exchange(due_, {}));
  orders_.turns.emplace_back([this, items]() -> Event {
    std::size_t bytes = 0;
    for (const auto& item : *items) bytes += item->bytes;
    sink_(std::exchange(*items, {}));
    return [this, bytes] {
      has_turn_out_ = false;
      waiting_bytes_ -= bytes;
      last_turn_ = Clock::now();
    };
  });
}

}  // namespace earmark::graph
