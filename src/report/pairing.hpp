#pragma once

#include "report/ranking.hpp"

// Which trials of BASE and NEW belong together, and how else the two differ.

namespace mwbench {

/// A run, or one label of it. It points to its Summary.
struct Side {
  const Summary* summary = nullptr;
  /// What the user called it: the folder, or the label.
  std::string name;
  std::optional<std::string> label;
};

/// One is absent if the other has no counterpart.
struct Counterparts {
  std::optional<Entry> before;
  std::optional<Entry> after;
};

/// In the order of `before`. Entries that differ in a setting or option are paired too, where it is
/// clear which belong together, so that the difference can be named.
std::vector<Counterparts> pair_up(const Side& before, const Side& after);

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
