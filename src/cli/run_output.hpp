#pragma once

#include "cli/run_flags.hpp"
#include "runner/hosts.hpp"

// How `run` and `capacity` begin and end their results.

namespace mwbench {

/// A summary with no trials yet.
Summary fresh_summary(const RunRequest& request, const Hosts& hosts);

/// Saves the summary and the report.
void save_results(ResultFolder& folder);

/// Prints summary.json or its tables.
void print_results(const ResultFolder& folder, bool json);

}  // namespace mwbench
