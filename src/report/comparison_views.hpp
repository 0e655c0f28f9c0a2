#pragma once

#include "report/comparison.hpp"

namespace mwbench {

std::string comparison_for_terminal(const Comparison& comparison, bool colour);

/// For a pull request or a job summary: the outcome first, and what did not change folded away.
std::string comparison_as_markdown(const Comparison& comparison);

/// A test case for each check. A regression fails, and whatever else does not pass is an error.
std::string comparison_as_junit(const Comparison& comparison);

std::string comparison_as_json(const Comparison& comparison, int exit_status);

}  // namespace mwbench
