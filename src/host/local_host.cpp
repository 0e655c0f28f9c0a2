#include "host/local_host.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include "mwbench/socket.hpp"
#include "system/host.hpp"

namespace mwbench {
namespace {

/// What a result's `environment` says: the host, and what this user may ask of it.
Fields describe_environment() {
  auto facts = host_facts();
  facts["realtime_permitted"] = priority_permitted(1);
  facts["idle_hold_permitted"] = static_cast<bool>(hold_idle_states());
  return facts;
}

bool can_bind(const std::string& address) {
  try {
    return static_cast<bool>(bind_socket(address, SOCK_DGRAM));
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace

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

HostFacts LocalHost::follow(const Introduce& order) {
  HostFacts facts{describe_environment(), read_topology(), kernel_value("/proc/sys/kernel/random/boot_id")};
  facts.has_address = order.address.empty() || can_bind(order.address);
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
                                           : fmt::format("/proc/self/fd/{}", broker_log_.descriptor());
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
  crew_.emplace(order, registry_, brokers_, folder_ != nullptr ? folder_->path() : temporary_folder());
  return {cpus_taken_by_others()};
}

Finish::Answer LocalHost::follow(const Finish& order) {
  auto answer = crew_.value().follow(order);
  if (const auto printed = broker_log_.tail(longest_log); !printed.empty()) {
    answer.logs += fmt::format("--- the broker\n{}\n", printed);
    broker_log_.clear();
  }
  return answer;
}

Done LocalHost::follow(const Forget& /*order*/) {
  crew_.reset();
  return {};
}

}  // namespace mwbench
