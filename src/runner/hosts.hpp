#pragma once

#include "host/local_host.hpp"
#include "scenario/plan.hpp"

namespace mwbench {

/// The hosts of a run, in the order of the HostPlan: this one first.
class Hosts {
 public:
  /// Starts the launchers. Throws a UsageError if one does not lead to an mwbench of this protocol, or
  /// if a host lacks the address named for it.
  Hosts(HostPlan plan, const Plan& deployments, const Registry& registry);

  const HostPlan& plan() const { return plan_; }
  std::size_t size() const { return plan_.hosts.size(); }
  LocalHost& local() { return local_; }
  Host& operator[](std::size_t host) { return host == 0 ? local_ : *launched_[host - 1]; }
  const HostFacts& facts(std::size_t host) const { return facts_[host]; }

  /// Starts the launcher again if the host was lost.
  void reach(std::size_t host, const Meanwhile& meanwhile);

  /// The first host that has the same CPUs, or the same loopback interface.
  std::size_t machine_of(std::size_t host) const;
  std::size_t network_of(std::size_t host) const;

  /// Of the host that has least.
  std::uint64_t memory() const;

 private:
  HostPlan plan_;
  Duration longest_silence_;
  LocalHost local_;
  std::vector<std::unique_ptr<Host>> launched_;
  std::vector<HostFacts> facts_;
};

}  // namespace mwbench
