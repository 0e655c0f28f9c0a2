#include "runner/broker_pool.hpp"

#include <csignal>

namespace mwbench {

PrivateBroker* BrokerPool::switch_to(const std::optional<BrokerRecipe>& recipe,
                                     const std::function<void()>& while_waiting) {
  if (const auto name = recipe ? recipe->name : ""; name != active_) {
    signal_active(SIGSTOP);
    active_ = name;
    signal_active(SIGCONT);
  }
  if (!recipe) return nullptr;
  if (brokers_.contains(active_) && !brokers_.at(active_).alive()) discard_active();
  return &brokers_.try_emplace(active_, *recipe, own_executable(), folder_.log_file(active_), while_waiting)
              .first->second;
}

void BrokerPool::discard_active() { brokers_.erase(active_); }

void BrokerPool::signal_active(int signal) {
  if (!brokers_.contains(active_)) return;
  for (const pid_t process : brokers_.at(active_).processes()) kill(process, signal);
}

}  // namespace mwbench
