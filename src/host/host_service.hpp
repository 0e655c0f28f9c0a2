#pragma once

#include "scenario/registry.hpp"

namespace mwbench {

/// The body of `mwbench host`, which a launcher starts: it carries out the orders on its standard input.
/// When that closes or falls silent, it ends all that it started. Returns the exit status.
int serve_as_host(const Registry& registry);

}  // namespace mwbench
