#pragma once

#include "analysis/rate_search.hpp"
#include "results/summary.hpp"
#include "scenario/plan.hpp"

namespace mwbench {

struct CapacityRules {
  RateSearch::Bounds bounds;
  std::size_t repeats;
  /// Of each trial. If it is empty, a trial takes a second, or as long as the budget's percentiles need.
  Extent length;
  /// Of the host that has least.
  std::uint64_t memory = 0;
};

/// Searches the rate of one deployment of one size. `run` measures a deployment and returns its trial.
Capacity find_capacity(const Deployment& outline, const CapacityRules& rules,
                       const std::function<Trial(const Deployment&)>& run);

}  // namespace mwbench
