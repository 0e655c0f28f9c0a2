#include "host/broker_pool.hpp"

#include <csignal>

namespace mwbench {

PrivateBroker& BrokerPool::switch_to(const BrokerRecipe& recipe, const std::string& address,
                                     const std::filesystem::path& log_file,
                                     const std::function<void()>& while_waiting) {
  activate(recipe.name);
  if (active() != nullptr && !active()->alive()) discard_active();
  return brokers_.try_emplace(active_, recipe, own_executable(), log_file, while_waiting, address)
      .first->second;
}

PrivateBroker* BrokerPool::active() { return brokers_.contains(active_) ? &brokers_.at(active_) : nullptr; }

void BrokerPool::activate(const std::string& name) {
  if (name == active_) return;
  signal_active(SIGSTOP);
  active_ = name;
  signal_active(SIGCONT);
}

void BrokerPool::signal_active(int signal) {
  if (active() == nullptr) return;
  for (const pid_t process : active()->processes()) kill(process, signal);
}

}  // namespace mwbench
