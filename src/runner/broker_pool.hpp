#pragma once

#include <map>

#include "results/result_folder.hpp"
#include "runner/private_broker.hpp"

namespace mwbench {

/// The private brokers of a run. Each takes seconds to start, so it serves many trials; meanwhile the
/// others are frozen, so that their timers and collectors disturb nothing.
class BrokerPool {
 public:
  explicit BrokerPool(const ResultFolder& folder) : folder_(folder) {}

  /// Returns null without a recipe. `while_waiting` is as for PrivateBroker.
  PrivateBroker* switch_to(const std::optional<BrokerRecipe>& recipe,
                           const std::function<void()>& while_waiting);

  /// Ends the one in use, which may hold what a troubled trial left behind.
  void discard_active();

 private:
  void signal_active(int signal);

  const ResultFolder& folder_;
  std::map<std::string, PrivateBroker> brokers_;
  std::string active_;
};

}  // namespace mwbench
