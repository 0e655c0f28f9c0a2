#pragma once

#include <optional>
#include <string>

#include "system/fields.hpp"

namespace mwbench {

/// The answer of one search of `mwbench capacity`. Rates are messages a second per publisher.
struct Capacity {
  std::string scenario;
  std::string label;
  /// Without a rate.
  Fields settings;
  std::optional<double> highest_held;
  /// How many trials held at that rate.
  std::size_t confirmations = 0;
  std::optional<double> lowest_failed;
  /// "middleware", "machine", "harness", "range", "error", "unsupported" or "interrupt".
  std::string limited_by;
  /// What happened at the lowest rate that failed.
  std::string reason;
};

}  // namespace mwbench
