#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "graph/item.hpp"

namespace earmark::graph {

/// The state of the serialized adaptation node, which decides whose turn it is. The flow makes one
/// call at a time, so it needs no lock, and it leaves all real work to the strands.
///
/// This base class takes inputs of one part, and gives no turns.
class Sequencer {
 public:
  /// Runs in the sequencer.
  using Event = std::function<void()>;
  /// A turn's work, for any core. It returns the event of its end.
  using Strand = std::function<Event()>;

  struct Orders {
    std::vector<Strand> turns;
    std::vector<std::shared_ptr<Item>> reads;  ///< Later parts that may now be read.
    int tokens = 0;                            ///< How many more inputs the limiter may let in.
  };

  virtual ~Sequencer() = default;

  /// A later part of an input waits for an order to read it.
  virtual void add_unread(std::shared_ptr<Item> item) { orders_.reads.push_back(std::move(item)); }
  virtual void add_ready(const std::shared_ptr<Item>& item) { orders_.tokens += item->is_last; }
  virtual void end_source(std::size_t /*inputs*/) {}
  /// Asked at the start and after each event.
  virtual Orders take_orders() { return std::exchange(orders_, {}); }
  virtual bool finished() const { return true; }

 protected:
  Orders orders_;
};

}  // namespace earmark::graph
