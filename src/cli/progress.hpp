#pragma once

#include "scenario/plan.hpp"

namespace mwbench {

/// Shows on standard error how far a run has come: a bar on a terminal, and otherwise a line for
/// each deployment.
class Progress {
 public:
  /// Without a plan there is no telling the time left.
  explicit Progress(const Plan& plan = {});
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void begin(const Deployment& deployment);
  void show(std::string_view activity, double share);

 private:
  std::optional<Duration> time_left(TimePoint now, double share) const;

  bool terminal_;
  std::size_t total_ = 0;
  std::size_t begun_ = 0;
  std::string title_;
  /// Of the deployments after this one, and of this one.
  Duration planned_later_{};
  Duration planned_now_{};
  /// What finished deployments took beyond their plan.
  Duration unplanned_{};
  TimePoint began_;
  TimePoint measuring_since_;
  TimePoint next_draw_;
};

}  // namespace mwbench
