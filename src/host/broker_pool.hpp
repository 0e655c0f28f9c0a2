#pragma once

#include <map>

#include "host/private_broker.hpp"

namespace mwbench {

/// The private brokers of a host. Each takes seconds to start, so it serves many trials; meanwhile the
/// others are frozen, so that their timers and collectors disturb nothing.
class BrokerPool {
 public:
  /// The arguments are as for PrivateBroker.
  PrivateBroker& switch_to(const BrokerRecipe& recipe, const std::string& address,
                           const std::filesystem::path& log_file, const std::function<void()>& while_waiting);
  void freeze() { activate(""); }

  /// Null if all are frozen.
  PrivateBroker* active();
  void discard_active() { brokers_.erase(active_); }

 private:
  void activate(const std::string& name);
  void signal_active(int signal);

  std::map<std::string, PrivateBroker> brokers_;
  std::string active_;
};

}  // namespace mwbench
