#pragma once

#include "scenario/scenario.hpp"
#include "scenario/settings.hpp"

namespace mwbench {

inline constexpr std::size_t most_trials = 100'000;
inline constexpr std::size_t most_ramp_steps = 1024;

/// Settings that differ only in size and run back to back: one, unless it is a ramp.
using Steps = std::vector<Settings>;

/// Every combination of a scenario's lists, checked. It ignores `streams`.
std::vector<Steps> expand(const Scenario& scenario);

/// The scenario as one of its streams sees it.
Scenario as_seen_by(const Scenario& stream, Scenario whole);

void check_trial_count(std::size_t trials);

}  // namespace mwbench
