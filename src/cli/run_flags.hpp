#pragma once

#include "cli/command.hpp"
#include "results/result_folder.hpp"
#include "runner/hosts.hpp"

// What `run` and `capacity` share.

namespace mwbench {

/// Transports, budget, output and every setting.
std::vector<Flag> run_flags();

/// What those flags ask for.
struct RunRequest {
  /// Throws a UsageError. `usual_repeats` applies without --repeat.
  RunRequest(const Arguments& arguments, std::size_t usual_repeats);

  /// The operands, loaded and overridden by the flags.
  std::vector<Scenario> scenarios;
  HostPlan hosts;
  std::size_t repeats;
  std::uint64_t seed;
  SampleFormat format;
  bool strict;
  bool json;
};

/// A summary with no trials yet.
Summary fresh_summary(const RunRequest& request, const Hosts& hosts);
ResultFolder open_folder(const Arguments& arguments, SampleFormat format, const Summary& fresh);

/// Saves the summary, and prints it or its tables.
void finish_run(ResultFolder& folder, bool json);

}  // namespace mwbench
