#include "graph/flow.hpp"

#include <tbb/flow_graph.h>

#include <atomic>
#include <deque>

namespace earmark::graph {
namespace {

namespace flow = tbb::flow;
using ItemPointer = std::shared_ptr<Item>;

/// An item whose envelopes are under way.
struct Consignment {
  ItemPointer item;
  std::atomic<std::size_t> pending = 1;
};

struct Parcel {
  std::shared_ptr<Consignment> consignment;
  Envelope* envelope = nullptr;
};

/// A node for each step, and then one that calls `end`.
class Chain {
 public:
  Chain(flow::graph& graph, std::span<const Step> steps,
        const std::function<void(const Parcel&)>& end)
      : end_(graph, flow::unlimited, [end](const Parcel& parcel) {
          end(parcel);
          return flow::continue_msg();
        }) {
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      auto& node =
          steps_.emplace_back(graph, flow::unlimited, [&run = *step](const Parcel& parcel) {
            run(*parcel.envelope);
            return parcel;
          });
      flow::make_edge(node, *std::exchange(first_, &node));
    }
  }

  void send(const std::shared_ptr<Consignment>& consignment, std::vector<Envelope>& envelopes) {
    consignment->pending += envelopes.size();
    for (Envelope& envelope : envelopes) first_->try_put({consignment, &envelope});
  }

 private:
  flow::function_node<Parcel> end_;
  std::deque<flow::function_node<Parcel, Parcel>> steps_;
  flow::receiver<Parcel>* first_ = &end_;
};

class FlowGraph {
 public:
  FlowGraph(const Source& source, Stages stages, Sequencer& sequencer, Observer& observer)
      : next_input_(source),
        state_(sequencer),
        observer_(observer),
        source_(graph_, [this](tbb::flow_control& control) { return pull(control); }),
        limiter_(graph_, 2 * thread_count()),
        reader_(graph_, flow::unlimited, [this](const ItemPointer& item) { return read(item); }),
        recording_(graph_, stages.recording, [this](const Parcel& parcel) { fan_out(parcel); }),
        segment_(graph_, stages.segment,
                 [this](const Parcel& parcel) { arrive(*parcel.consignment); }),
        // Turns go before new segments, which would otherwise pile up.
        sequencer_(
            graph_, flow::serial, [this](const Event& event) { return decide(event); },
            flow::node_priority_t{2}),
        strands_(
            graph_, flow::unlimited, [](const Strand& strand) { return strand(); },
            flow::node_priority_t{1}) {
    flow::make_edge(source_, limiter_);
    flow::make_edge(limiter_, reader_);
    flow::make_edge(strands_, sequencer_);
  }

  void run() {
    sequencer_.try_put([] {});
    source_.activate();
    graph_.wait_for_all();
    if (!has_source_ended_ || finished_inputs_ != inputs_ || !state_.finished()) {
      fail("internal error: the flow stopped early, with {} of {} inputs through", finished_inputs_,
           inputs_);
    }
  }

 private:
  using Event = Sequencer::Event;
  using Strand = Sequencer::Strand;

  ItemPointer pull(tbb::flow_control& control) {
    ItemPointer item = has_source_ended_ ? nullptr : next_input_();
    if (item) {
      item->input = inputs_++;
      return item;
    }
    control.stop();
    if (!std::exchange(has_source_ended_, true)) {
      sequencer_.try_put([this] { state_.end_source(inputs_); });
    }
    return nullptr;
  }

  flow::continue_msg read(const ItemPointer& item) {
    if (const ItemPointer next = item->read()) {
      item->is_last = false;
      next->input = item->input;
      next->part = item->part + 1;
      sequencer_.try_put([this, next] { state_.add_unread(next); });
    }
    const auto consignment = std::make_shared<Consignment>();
    consignment->item = item;
    recording_.send(consignment, item->windows);
    segment_.send(consignment, item->segments);
    arrive(*consignment);
    return {};
  }

  void fan_out(const Parcel& parcel) {
    Item& item = *parcel.consignment->item;
    item.cut(parcel.envelope - item.windows.data());
    segment_.send(parcel.consignment, parcel.envelope->segments);
    arrive(*parcel.consignment);
  }

  void arrive(Consignment& consignment) {
    if (--consignment.pending > 0) return;
    consignment.item->bytes = consignment.item->finish();
    sequencer_.try_put([this, item = std::move(consignment.item)] {
      finished_inputs_ += item->is_last ? 1 : 0;
      state_.add_ready(item);
    });
  }

  flow::continue_msg decide(const Event& event) {
    const Span span(observer_, sequencer_span);
    event();
    const Sequencer::Orders orders = state_.take_orders();
    if (orders.tokens > 0) limiter_.decrementer().try_put(orders.tokens);
    for (const ItemPointer& item : orders.reads) reader_.try_put(item);
    for (const Strand& turn : orders.turns) strands_.try_put(turn);
    return {};
  }

  const Source& next_input_;
  Sequencer& state_;
  Observer& observer_;
  std::size_t inputs_ = 0;
  std::size_t finished_inputs_ = 0;
  bool has_source_ended_ = false;
  flow::graph graph_;
  flow::input_node<ItemPointer> source_;
  flow::limiter_node<ItemPointer, int> limiter_;
  flow::function_node<ItemPointer> reader_;
  Chain recording_;
  Chain segment_;
  flow::function_node<Event> sequencer_;
  flow::function_node<Strand, Event> strands_;
};

}  // namespace

void run_flow(const Source& source, Stages stages, Sequencer& sequencer, Observer& observer) {
  FlowGraph(source, stages, sequencer, observer).run();
}

Source listed_source(std::span<const Segment> segments, std::span<const SegmentId> order) {
  return [segments, order]() mutable -> ItemPointer {
    if (order.empty()) return nullptr;
    auto item = std::make_shared<Item>();
    item->segments.push_back({{ItemPointer(), &segments[index(order.front())]}, order.front()});
    order = order.subspan(1);
    return item;
  };
}

}  // namespace earmark::graph
