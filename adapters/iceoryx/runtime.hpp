#pragma once

#include <memory>
#include <string>

namespace mwbench::ice {

/// Registers this process with the private RouDi at `url`, until the last holder lets go. A process can
/// use one RouDi at a time, and its publishers and subscribers must go first.
std::shared_ptr<void> join_roudi(const std::string& url);

}  // namespace mwbench::ice
