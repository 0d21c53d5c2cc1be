#include "graph/in_order.hpp"

#include <oneapi/tbb/parallel_pipeline.h>

namespace earmark::graph {

void run_in_order(std::size_t most_under_way, const std::function<Work()>& next) {
  const auto take = [&](tbb::flow_control& control) {
    Work work = next();
    if (!work) control.stop();
    return work;
  };
  tbb::parallel_pipeline(
      most_under_way,
      tbb::make_filter<void, Work>(tbb::filter_mode::serial_in_order, take) &
          tbb::make_filter<Work, Delivery>(tbb::filter_mode::parallel,
                                           [](const Work& work) { return work(); }) &
          tbb::make_filter<Delivery, void>(tbb::filter_mode::serial_in_order,
                                           [](const Delivery& deliver) { deliver(); }));
}

}  // namespace earmark::graph
