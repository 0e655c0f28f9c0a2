#pragma once

#include <vector>

#include "scenario/metric.hpp"

namespace mwbench {

/// One condition of a budget, such as p99<500us.
struct Limit {
  enum class Relation { below, at_most, equal, at_least, above };

  Metric metric;
  Relation relation{};
  /// In nanoseconds, messages or a second's worth.
  double bound = 0;
  /// `bound` is a share of the expected messages, as in lost<1%.
  bool share = false;
  /// As typed.
  std::string text;

  bool allows(double value) const;
};

using Budget = std::vector<Limit>;

/// "p99<500us,lost=0", or "none".
Budget parse_budget(std::string_view text);

}  // namespace mwbench
