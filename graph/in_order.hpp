#pragma once

#include <functional>

namespace earmark::graph {

/// An item's work, which returns what hands its result over.
using Delivery = std::function<void()>;
using Work = std::function<Delivery()>;

/// Takes items from `next` until it gives an empty one. Their work runs in parallel, and their
/// deliveries one at a time in the order of `next`.
void run_in_order(std::size_t most_under_way, const std::function<Work()>& next);

}  // namespace earmark::graph
