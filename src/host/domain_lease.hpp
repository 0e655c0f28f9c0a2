#pragma once

#include <optional>
#include <vector>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// A DDS domain from 1 to 100 that no other run holds, in which nothing listens, and that is not
/// ROS_DOMAIN_ID. The kernel releases it however the run ends.
class DomainLease {
 public:
  /// Tries only the one `wanted`, or else all.
  DomainLease(std::size_t participants, std::optional<int> wanted);

  /// Nothing if none was free.
  std::optional<int> domain() const { return domain_; }

 private:
  bool try_to_claim(int domain);

  std::optional<int> domain_;
  std::vector<Descriptor> locks_;
};

}  // namespace mwbench
