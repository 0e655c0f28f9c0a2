#pragma once

#include "report/ranking.hpp"

// Which trials of BASE and NEW belong together.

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

/// The settings that tell the cases of one scenario apart.
Properties case_of(const Trial& trial);
/// The options that shape the measurement.
Properties configuration_of(const Trial& trial);
/// The options that choose the code under test.
Properties build_of(const Trial& trial);

/// In the order of `before`. Entries that differ in a setting or option are paired too, where it is
/// clear which belong together, so that the difference can be named.
std::vector<Counterparts> pair_up(const Side& before, const Side& after);

}  // namespace mwbench
