#pragma once

#include <algorithm>
#include <vector>

#include "mwbench/workload.hpp"

namespace mwbench {

/// A Session's workload, which covers those of all its streams.
inline Workload joint_workload(const std::vector<Workload>& streams) {
  auto all = streams.front();
  for (const auto& one : streams) {
    if (one.delivery == Delivery::reliable) all.delivery = Delivery::reliable;
    all.min_size = std::min(all.min_size, one.min_size);
    all.max_size = std::max(all.max_size, one.max_size);
    all.subscribers = std::max(all.subscribers, one.subscribers);
    all.publishers = std::max(all.publishers, one.publishers);
    all.echo = all.echo || one.echo;
    all.flood = all.flood && one.flood;
    all.polled = all.polled && one.polled;
    all.pipelined = all.pipelined && one.pipelined;
  }
  return all;
}

}  // namespace mwbench
