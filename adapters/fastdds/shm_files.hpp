#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "shm_common/dev_shm.hpp"

namespace mwbench::fast_dds {

/// Why /dev/shm cannot take `bytes` more, with the remedy; empty if it can. Fast-DDS itself does not
/// look, and dies of SIGBUS.
std::string shared_memory_shortage(std::uint64_t bytes);

/// Fast-DDS names its files in /dev/shm at random and leaves them there when it is killed. A claim
/// is one more file, locked while its process lives, that lists those of one participant.
class ShmClaim {
 public:
  /// Make it before the participant, and destroy it after.
  ShmClaim();
  ~ShmClaim();

  /// Lists what the new participant made and will make. False if it made no segment or port.
  bool record(const std::string& guid_prefix);

 private:
  std::set<std::string> locked_before_;
  dev_shm::Claim claim_{"fastdds"};
};

/// Removes the files of every claim whose process is gone, also one of an earlier run.
void sweep_shared_memory();

}  // namespace mwbench::fast_dds
