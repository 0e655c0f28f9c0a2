#pragma once

#include "analysis/trial_samples.hpp"

namespace mwbench {

Figures figures_of(const TrialSamples& samples);

/// Whether latency kept growing through a paced trial, on any path; or, in a ramp, never came down
/// from an overloaded step before it.
bool latency_keeps_growing(const TrialSamples& samples);

/// Paced messages that left more than `tolerance` late, by cause.
struct LateSends {
  /// The publish call before it, or the watermark, still held the sender.
  std::uint64_t held_by_middleware = 0;
  /// The sender was free, but did not get its core in time.
  std::uint64_t woken_late = 0;
};
LateSends late_sends(const TrialSamples& samples, Duration tolerance);

}  // namespace mwbench
