#pragma once

#include "scenario/seat.hpp"

namespace mwbench {

/// The CPUs that a run may use.
struct Topology {
  /// The hardware threads of each physical core, best core first.
  std::vector<Cpus> cores;

  /// Where a process runs that is not pinned.
  Cpus inherited;

  Cpus all() const;
  bool operator==(const Topology&) const = default;
};

/// Isolated cores come first.
Topology read_topology();

/// CPUs to which another program has pinned a real-time thread.
Cpus cpus_taken_by_others();

struct Placement {
  /// One entry for each seat.
  std::vector<Cpus> workers;
  Cpus broker;
  /// Some workers share a physical core.
  bool oversubscribed = false;

  bool shares_core(std::size_t worker, bool with_broker) const;
};

/// Divides one machine among `seats`. Avoids `taken` where another core is left. Throws a UsageError for a
/// CPU that is not allowed.
Placement place(const Settings& settings, const Seats& seats, const Topology& topology, const Cpus& taken);

/// Whether the workers are sure to keep every CPU busy.
bool saturates(const std::vector<Settings>& streams, const Seats& seats, const Placement& placement,
               const Topology& topology);

}  // namespace mwbench
