#pragma once

#include "scenario/registry.hpp"

namespace mwbench {

/// The body of `mwbench worker`: one node of a deployment. Returns the exit status.
int work(const Registry& registry);

}  // namespace mwbench
