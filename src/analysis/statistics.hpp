#pragma once

#include <span>

#include "analysis/figures.hpp"

namespace mwbench {

/// Exact, over every value; nothing if there is none. `path_ends` divides `values` into paths, each
/// in order of sequence number, within which jitter is taken. Reorders `values`.
std::optional<Statistics> statistics_of(std::span<std::int64_t> values,
                                        std::span<const std::size_t> path_ends);

}  // namespace mwbench
