#pragma once

#include "analysis/trial_samples.hpp"
#include "scenario/budget.hpp"

namespace mwbench {

enum class Verdict { held, missed, unjudged };

/// How one trial fared against one limit.
struct BudgetCheck {
  std::string limit;
  std::string metric;
  Verdict verdict = Verdict::unjudged;
  /// In the figure's unit; a share is already turned into messages.
  double bound = 0;
  /// Nothing if it was not measured, or if lost messages make it infinite.
  std::optional<double> value;
  /// Room to spare as a share of the bound; negative when missed.
  std::optional<double> margin;
  /// For a limit on latency: the messages beyond it, the lost ones included.
  std::optional<std::uint64_t> messages_over;
  /// Why the verdict does not follow from the value alone.
  std::string reason;
};

/// A lost message counts as infinitely late.
BudgetCheck check_limit(const Limit& limit, const TrialSamples& samples, const Figures& figures);

}  // namespace mwbench
