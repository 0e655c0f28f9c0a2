#pragma once

#include <zenoh.h>

#include <memory>
#include <string>

#include "mwbench/transport.hpp"

// All of `path=shm` that needs zenoh-c to be built with shared memory and its unstable API.

namespace mwbench::zen {

/// One publisher's buffers in shared memory.
class Pool {
 public:
  virtual ~Pool() = default;

  /// Copies `message` into a buffer, which becomes `payload`. False if subscribers kept every buffer for
  /// all of `patience`.
  virtual bool fill(z_owned_bytes_t& payload, Bytes message, Duration patience) = 0;
};

/// The pools of its peers that a process will map, and so lock, when their first messages come. If it cannot,
/// Zenoh drops those. `pool_obstacle` sees neither the sum of several streams nor a launcher's limits.
class Mappings {
 public:
  /// Throws a Failure if there is no room for this topic's pools too.
  void expect(const Topic& subscribed);
  void require_room_with(std::size_t own_pool) const;

 private:
  std::size_t pools_ = 0;
  std::size_t peers_ = 0;
};

std::unique_ptr<Pool> make_pool(const Workload& stream, const Mappings& mappings);

std::size_t pool_size(const Workload& stream);

/// Why this machine cannot give the trial its pools, with the remedy; empty if it can. Throws a
/// NotInstalled if zenoh-c has no shared memory.
std::string pool_obstacle(const Workload& workload);

/// The bytes where their publisher wrote them. Throws a Failure if Zenoh sent a copy instead, as it does
/// in silence to a peer that cannot open the pool.
Bytes shared_bytes(const z_loaned_bytes_t* payload);

/// Call it before a session uses shared memory. Zenoh's files then go when the process ends.
void prepare_for_pools();

/// If a process that was prepared for pools was killed, removes Zenoh's files in /dev/shm that no process
/// uses any more.
void sweep_pools();

}  // namespace mwbench::zen
