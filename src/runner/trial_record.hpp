#pragma once

#include "runner/outcome.hpp"

namespace mwbench {

/// A trial's name and settings, with nothing measured.
Trial trial_outline(const Deployment& deployment, std::size_t stream, std::size_t step);

/// `cut_short` says that the deployment ended before this step had.
Trial trial_record(const Deployment& deployment, std::size_t stream, std::size_t step, const Outcome& outcome,
                   const TrialSamples& samples, bool cut_short, bool strict);

}  // namespace mwbench
