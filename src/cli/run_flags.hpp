#pragma once

#include "cli/command.hpp"
#include "results/result_folder.hpp"
#include "scenario/host_plan.hpp"
#include "scenario/scenario.hpp"

// The flags that `run` and `capacity` share.

namespace mwbench {

/// Transports, budget and output, then the subcommand's `own`, the hosts and every setting.
std::vector<Flag> run_flags(const std::vector<Flag>& own);

/// What those flags ask for.
struct RunRequest {
  /// Throws a UsageError. `usual_repeats` applies without --repeat.
  RunRequest(const Arguments& arguments, std::size_t usual_repeats);

  /// The operands, loaded and overridden by the flags.
  std::vector<Scenario> scenarios;
  HostPlan hosts;
  std::size_t repeats;
  std::uint64_t seed;
  std::optional<std::string> out;
  ResultFolder::Existing existing;
  SampleFormat format;
  bool strict;
  bool json;
};

}  // namespace mwbench
