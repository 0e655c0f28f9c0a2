#pragma once

#include "results/summary.hpp"
#include "runner/placement.hpp"
#include "scenario/plan.hpp"
#include "worker/job.hpp"

namespace mwbench {

/// What became of a deployment, apart from its samples.
struct Outcome {
  /// Why it failed, if it did.
  std::optional<Notice> failure;
  bool interrupted = false;

  Placement placement;
  /// The cores could not be kept apart from another program's real-time threads.
  bool cores_taken = false;
  /// It would have starved the host.
  bool priority_withheld = false;
  std::optional<TimePoint> priority_ended;
  bool idle_states_held = false;

  /// The rest is known once the workers have connected. Workers come first, then any broker.
  std::vector<ProcessRecord> processes;
  /// The places in `accounts` that each of `processes` sums.
  std::vector<std::vector<std::size_t>> members;
  bool memory_locked = false;
  Properties effective;
  Properties versions;

  /// Only if it ran to its end.
  std::optional<Accounts> accounts;
  std::uint64_t foreign_messages = 0;
  Duration recorder_held_up{};

  /// The lowest real-time priority of a worker; nothing if one had none.
  std::optional<int> priority() const;
  /// Whether every worker is where it was to be.
  bool placed_as_planned() const;
};

}  // namespace mwbench
