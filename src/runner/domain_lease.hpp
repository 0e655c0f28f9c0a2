#pragma once

#include <vector>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// A DDS domain from 1 to 100 that no other run holds, in which nothing listens, and that is not
/// ROS_DOMAIN_ID. The kernel releases it however the run ends.
class DomainLease {
 public:
  explicit DomainLease(std::size_t participants);

  int domain() const { return domain_; }

 private:
  bool try_to_claim(int domain);

  int domain_ = 0;
  std::vector<Descriptor> locks_;
};

}  // namespace mwbench
