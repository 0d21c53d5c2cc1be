#pragma once

#include <cstdint>

#include "apps/search/speakers/sqlite.hpp"

namespace earmark::speakers {

inline constexpr std::int64_t schema_version = 2;

std::int64_t version_of(Connection& connection);

/// Brings a blank or an older database to `schema_version`. It needs a write transaction.
void upgrade(Connection& connection);

}  // namespace earmark::speakers
