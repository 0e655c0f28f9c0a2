#pragma once

#include "results/result_folder.hpp"
#include "scenario/plan.hpp"

namespace mwbench {

/// The deployments that the folder has not finished; their partial trials are forgotten. Throws a
/// UsageError if its run had another plan or other conditions than `fresh`.
Plan unfinished_part(const Plan& plan, const Summary& fresh, ResultFolder& folder);

}  // namespace mwbench
