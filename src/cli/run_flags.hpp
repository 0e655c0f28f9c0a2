#pragma once

#include "cli/command.hpp"
#include "results/result_folder.hpp"
#include "runner/hosts.hpp"

// What `run` and `capacity` share.

namespace mwbench {

/// Transports, budget, output and every setting.
std::vector<Flag> run_flags();

/// The operands, loaded and overridden by the flags.
std::vector<Scenario> scenarios_from(const Arguments& arguments);

HostPlan hosts_from(const Arguments& arguments);
std::uint64_t seed_from(const Arguments& arguments);
std::size_t repeats_from(const Arguments& arguments, std::size_t otherwise);
SampleFormat format_from(const Arguments& arguments, SampleFormat otherwise = SampleFormat::csv);

/// A summary with no trials yet.
Summary fresh_summary(const std::vector<Scenario>& scenarios, std::uint64_t seed, const Hosts& hosts);
ResultFolder open_folder(const Arguments& arguments, SampleFormat format, const Summary& fresh);

/// Saves the summary, and prints it or its tables.
void finish_run(ResultFolder& folder, bool json);

}  // namespace mwbench
