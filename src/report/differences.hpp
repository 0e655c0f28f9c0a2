#pragma once

#include "report/pairing.hpp"

// How two counterparts differ, apart from their figures.

namespace mwbench {

struct Difference {
  std::string name;
  std::string before;
  std::string after;

  bool operator==(const Difference&) const = default;
};

struct Differences {
  /// They could explain a change by themselves: the host, conditions in force, settings and options.
  std::vector<Difference> unlike;
  /// What a comparison is there to test: versions, builds, and the options that tell two labels apart.
  std::vector<Difference> tested;
};

Differences differences_between(const Side& before, const Side& after, const Counterparts& pair);

}  // namespace mwbench
