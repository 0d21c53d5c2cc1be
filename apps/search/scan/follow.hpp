#pragma once

#include <chrono>

#include "apps/search/scan/outputs.hpp"
#include "apps/search/scan/scanner.hpp"

namespace earmark::scan {

/// Scans each file once it has been unchanged for `settle`, and keeps the outputs in step with the
/// database, until `should_stop` says so.
void follow(const std::vector<std::string>& paths, std::chrono::duration<double> settle,
            speakers::Database& database, Scanner& scanner, Outputs& outputs,
            const std::function<bool()>& should_stop, graph::Observer& observer);

}  // namespace earmark::scan
