#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace mwbench {

/// `prefix` and 16 random hexadecimal digits: a name that nothing else on a broker has.
inline std::string unique_name(const std::string& prefix) {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}", prefix, random(), random());
}

}  // namespace mwbench
