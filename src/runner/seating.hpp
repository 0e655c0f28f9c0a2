#pragma once

#include "runner/hosts.hpp"

namespace mwbench {

/// Where a deployment's processes run. The lists have an entry for each worker.
struct Seating {
  Seating() = default;
  /// Gives each its host, and not yet its CPUs.
  Seating(const Deployment& deployment, const HostPlan& plan);

  /// Hosts on one machine divide its CPUs. `taken` is as for `place`, by host.
  void choose_cpus(const Deployment& deployment, const Hosts& all_hosts,
                   const std::map<std::size_t, Cpus>& taken);

  /// The places in the lists of one host's workers.
  std::vector<std::size_t> workers_on(std::size_t host) const;
  /// Each once, in order.
  std::vector<std::size_t> worker_hosts() const;
  std::vector<std::size_t> busy_hosts() const;
  std::size_t worker_at(const Seat& seat) const {
    return std::ranges::lower_bound(seats, seat) - seats.begin();
  }
  std::size_t host_of(const Seat& seat) const { return hosts[worker_at(seat)]; }

  Seats seats;
  std::vector<std::size_t> hosts;
  /// Only for a private broker.
  std::optional<std::size_t> broker_host;

  Placement placement;
  std::vector<bool> shares_core;
  /// The broker has at most one CPU on which no worker spins.
  bool broker_confined = false;
  /// The cores could not be kept apart from another program's real-time threads.
  bool cores_taken = false;
  /// At real-time priority it would keep every CPU of a machine busy for longer than the watchdog allows.
  bool would_starve_host = false;
};

}  // namespace mwbench
