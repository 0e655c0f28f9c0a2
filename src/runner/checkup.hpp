#pragma once

#include <string>
#include <vector>

#include "scenario/registry.hpp"

namespace mwbench {

/// One thing that decides whether results can be trusted.
struct Check {
  std::string subject;
  std::string state;
  /// A command, or advice where there is none. Empty if all is well.
  std::string fix{};
};

/// These change nothing. The first measures wake-ups for half a second.
std::vector<Check> check_host();
std::vector<Check> check_transports(const Registry& registry);

}  // namespace mwbench
