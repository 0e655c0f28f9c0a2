#include "runner/hosts.hpp"

#include <fmt/format.h>

#include "runner/launched_host.hpp"

namespace mwbench {
namespace {

Duration silence_for(const Plan& plan) {
  Duration longest = 2s;
  for (const auto& deployment : plan) longest = std::max(longest, deployment.method().timeout);
  return longest + 1s;
}

}  // namespace

Hosts::Hosts(HostPlan plan, const Plan& deployments, const Registry& registry)
    : plan_(std::move(plan)),
      longest_silence_(silence_for(deployments)),
      local_(registry),
      launched_(size() - 1),
      facts_(size()) {
  facts_[0] = local_.ask(Introduce{plan_.hosts[0].address});
  for (std::size_t host = 1; host < size(); ++host) {
    try {
      reach(host, [] {});
    } catch (const HostLost& error) {
      throw UsageError(
          fmt::format("{}\nThe launcher must ask for no password, and lead to this version of mwbench; "
                      "--remote-executable says where that is",
                      error.what()));
    }
  }
  for (std::size_t host = 0; host < size(); ++host) {
    if (facts_[host].has_address) continue;
    throw UsageError(
        fmt::format("--address: {} is not an address of {}; name the one that the role's own host has",
                    plan_.hosts[host].address, plan_.hosts[host].name));
  }
}

void Hosts::reach(std::size_t host, const Meanwhile& meanwhile) {
  if (host == 0) return;
  auto& launched = launched_[host - 1];
  if (launched && launched->reachable()) return;
  launched = std::make_unique<LaunchedHost>(plan_.hosts[host], longest_silence_);
  // It waits longer than the runner, which can name the cause.
  facts_[host] = launched->ask(Introduce{plan_.hosts[host].address, longest_silence_ + grace}, meanwhile);
}

std::size_t Hosts::machine_of(std::size_t host) const {
  const auto& own = facts_[host];
  if (own.machine_id.empty()) return host;
  return std::ranges::find_if(facts_,
                              [&](const HostFacts& other) {
                                return other.machine_id == own.machine_id && other.topology == own.topology;
                              }) -
         facts_.begin();
}

std::size_t Hosts::network_of(std::size_t host) const {
  const auto& own = facts_[host].network_id;
  return own.empty() ? host : std::ranges::find(facts_, own, &HostFacts::network_id) - facts_.begin();
}

std::uint64_t Hosts::memory() const {
  auto least = UINT64_MAX;
  for (const auto& host : facts_) {
    least =
        std::min(least, static_cast<std::uint64_t>(number_in(host.environment, "memory_bytes").value_or(0)));
  }
  return least;
}

}  // namespace mwbench
