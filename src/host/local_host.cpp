#include "host/local_host.hpp"

#include <fmt/format.h>

#include "system/host.hpp"

namespace mwbench {

Fields describe_environment() {
  auto facts = host_facts();
  facts["realtime_permitted"] = priority_permitted(1);
  facts["idle_hold_permitted"] = static_cast<bool>(hold_idle_states());
  return facts;
}

Answer LocalHost::carry_out(const Order& order, const Meanwhile& meanwhile) {
  return std::visit(
      [&]<typename OneOrder>(const OneOrder& one) -> Answer {
        if constexpr (std::is_same_v<OneOrder, UseBroker>) {
          return this->follow(one, meanwhile);
        } else {
          return this->follow(one);
        }
      },
      order);
}

HostFacts LocalHost::follow(const Introduce& /*order*/) {
  HostFacts facts{describe_environment(), read_topology(), kernel_value("/proc/sys/kernel/random/boot_id")};
  if (facts.machine_id.empty()) return facts;
  std::error_code unknown;
  facts.clock_id = facts.machine_id + read_if_present("/proc/self/timens_offsets");
  facts.network_id = facts.machine_id + std::filesystem::read_symlink("/proc/self/ns/net", unknown).string();
  return facts;
}

UseBroker::Answer LocalHost::follow(const UseBroker& order, const Meanwhile& meanwhile) {
  const auto recipe =
      order.transport.empty() ? std::nullopt : registry_.named(order.transport).broker(order.options);
  if (!recipe) {
    brokers_.freeze();
    return {};
  }
  const auto log_file = folder_ != nullptr ? folder_->log_file(recipe->name).string()
                                           : fmt::format("/proc/self/fd/{}", broker_log_.get());
  const auto& broker = brokers_.switch_to(*recipe, order.address, log_file, meanwhile);
  return {broker.started(), broker.login().value_or(Login{}).password};
}

Done LocalHost::follow(const DiscardBroker& /*order*/) {
  brokers_.discard_active();
  return {};
}

Prepare::Answer LocalHost::follow(const Prepare& order) {
  if (!std::exchange(swept_, true)) {
    for (const auto& adapter : registry_.adapters) {
      if (adapter.sweep != nullptr) adapter.sweep();
    }
  }
  crew_.emplace(order, registry_, brokers_,
                folder_ != nullptr ? folder_->path() : std::filesystem::temp_directory_path());
  return {cpus_taken_by_others()};
}

Finish::Answer LocalHost::follow(const Finish& order) {
  auto answer = crew_.value().follow(order);
  if (const auto printed = printed_to(broker_log_, longest_log); !printed.empty()) {
    answer.logs += fmt::format("--- the broker\n{}\n", printed);
  }
  return answer;
}

Done LocalHost::follow(const Forget& /*order*/) {
  crew_.reset();
  return {};
}

}  // namespace mwbench
