#pragma once

#include <memory>

#include "scenario/budget.hpp"
#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

namespace mwbench {

inline constexpr std::size_t most_trials = 100'000;
inline constexpr std::size_t most_ramp_steps = 1024;
/// Priming only has to run the code, so its messages are small.
inline constexpr std::uint64_t priming_size = 64;

/// One set of processes. It runs a trial for each of `sizes`, back to back.
struct Deployment {
  std::string scenario;
  std::shared_ptr<const Variant> variant;
  /// Counted from 1.
  std::size_t repeat = 1;
  Settings settings;
  std::vector<std::uint64_t> sizes;
  Workload workload;
  Traits traits;
  Budget budget;
  std::uint64_t seed = 0;

  bool skipped() const { return !traits.unsupported.empty(); }
  Settings settings_of(std::size_t step) const;
  /// Warm-up and measuring, where a rate or duration fixes them.
  std::optional<Duration> planned_time() const;
};

using Plan = std::vector<Deployment>;

/// Checks everything that can be checked without the machine, and throws a UsageError for the first
/// fault. Each round of repeats visits the transports in an order drawn from `seed`.
Plan make_plan(const std::vector<Scenario>& scenarios, const Registry& registry, std::size_t repeats,
               std::uint64_t seed);

std::size_t count_trials(const Plan& plan);

/// Changes with any setting, option or budget of any trial, and holds no secret.
std::string digest_of(const Plan& plan);

}  // namespace mwbench
