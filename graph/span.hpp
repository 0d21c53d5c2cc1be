#pragma once

#include <string_view>

#include "graph/observer.hpp"

namespace earmark::graph {

/// The serial node's name among the spans.
inline constexpr const char* sequencer_span = "(sequencer)";

/// Reports the time until the end of its scope, if the observer wants that.
class Span {
 public:
  Span(Observer& observer, std::string_view node)
      : observer_(observer.wants_spans() ? &observer : nullptr), node_(node) {
    if (observer_ != nullptr) begin_ = Observer::Clock::now();
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (observer_ != nullptr) observer_->span(node_, begin_, Observer::Clock::now());
  }

 private:
  Observer* observer_;
  std::string_view node_;
  Observer::Clock::time_point begin_;
};

}  // namespace earmark::graph
