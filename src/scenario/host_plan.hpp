#pragma once

#include <map>

#include "scenario/seat.hpp"

namespace mwbench {

inline constexpr std::size_t most_hosts = 256;

/// A place where processes run.
struct HostChoice {
  /// A shell command that runs its arguments there; empty for this host. It can hold a password, so it is
  /// never shown or saved.
  std::string launcher;
  /// Of mwbench there; empty for the path that it has here.
  std::string executable;
  /// Empty unless the user named one.
  std::string address;
  /// Such as "the host of --launch subscriber".
  std::string name = "this host";

  std::string address_or_loopback() const { return address.empty() ? "127.0.0.1" : address; }
};

/// Which hosts a run uses for what.
struct HostPlan {
  /// This host comes first. Roles with the same launcher share an entry.
  std::vector<HostChoice> hosts{1};
  /// The places in `hosts` over which each role's processes are dealt.
  std::map<std::string, std::vector<std::size_t>, std::less<>> roles{
      {"publisher", {0}}, {"subscriber", {0}}, {"broker", {0}}};

  bool launches() const { return hosts.size() > 1; }
  bool names_addresses() const;
  std::size_t broker_host() const { return roles.at("broker").front(); }
  /// The host of each seat.
  std::vector<std::size_t> hosts_of(const Seats& seats) const;
};

/// Reads the values of --launch, --address and --remote-executable. Throws a UsageError.
HostPlan parse_host_plan(const std::vector<std::string>& launchers, const std::vector<std::string>& addresses,
                         const std::vector<std::string>& executables);

}  // namespace mwbench
