#pragma once

#include <cstddef>
#include <map>

#include "mwbench/options.hpp"
#include "mwbench/workload.hpp"

namespace mwbench::ice {

/// How many chunks there are of each size. A message takes one from the first pool that it fits, or none.
using Pools = std::map<std::size_t, std::size_t>;

/// The option, rounded up as iceoryx requires.
std::size_t chunk_size(const Options& options);

Pools pools_for(const Options& options);

/// The publishers and subscribers that a trial would have if all its streams were like this one.
struct Ports {
  explicit Ports(const Workload& stream);

  std::size_t publishers;
  std::size_t subscribers;
};

/// The longest queue with which the pools that `stream` uses cannot run dry. Zero if there is none.
std::size_t affordable_queue(const Pools& pools, const Workload& stream);

}  // namespace mwbench::ice
