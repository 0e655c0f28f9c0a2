#pragma once

#include "analysis/shift.hpp"
#include "report/differences.hpp"

// The gate: what `mwbench compare` finds, as data for its views. It points into both summaries.

namespace mwbench {

struct GateRules {
  /// If empty: p50 and p99, and a flood's throughput too. Loss is always tested where there is any.
  std::vector<Metric> metrics;
  double threshold = 0.05;
  /// Tests each repeat against the same repeat of the other label.
  bool paired = false;
  bool allow_different = false;
  /// An inconclusive figure does not pass.
  bool strict = false;
};

/// The judgement on one figure of one variant and case, or on whether it ran at all.
struct GateCheck {
  /// A repeat from each side. One is null if that side lacks the trial, and both for the run as a whole.
  const Trial* before = nullptr;
  const Trial* after = nullptr;
  /// Absent if the check is about the trial as a whole.
  std::optional<Metric> metric;
  Judgement judgement = Judgement::unjudged;
  /// Why, unless `shift` says it all.
  std::string reason;
  /// Loss is a share of the expected messages.
  Evidence evidence;
  std::optional<Shift> shift;
  ClockError before_error;
  ClockError after_error;

  const Trial* trial() const { return after != nullptr ? after : before; }
};

struct Comparison {
  Side before;
  Side after;
  GateRules rules;
  Differences differences;
  std::vector<GateCheck> checks;
  std::vector<Notice> notices;

  std::size_t count(Judgement judgement) const;
  /// The gravest of all.
  Judgement judgement() const;
  bool passes(Judgement judgement) const;
};

Comparison compare(const Side& before, const Side& after, const GateRules& rules);

}  // namespace mwbench
