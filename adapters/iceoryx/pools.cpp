#include "pools.hpp"

#include <algorithm>
#include <cstdint>

namespace mwbench::ice {

std::size_t chunk_size(const Options& options) {
  constexpr std::size_t alignment = 8;
  return (static_cast<std::size_t>(options.number("chunk_size")) + alignment - 1) / alignment * alignment;
}

Pools pools_for(const Options& options) {
  // RouDi's built-in pools.
  Pools pools{{128, 10'000},   {1 << 10, 5000}, {16 << 10, 1000}, {128 << 10, 200},
              {512 << 10, 50}, {1 << 20, 30},   {4 << 20, 10}};
  if (options.tuned()) {
    pools = {{128, 10'000}, {1 << 10, 5000}, {16 << 10, 1000}, {128 << 10, 400},
             {1 << 20, 64}, {4 << 20, 32},   {8 << 20, 16}};
  }
  if (options.has("chunk_size")) pools[chunk_size(options)] = options.number("chunks", 16);
  return pools;
}

Ports::Ports(const Workload& stream) {
  const auto replies = stream.echo ? stream.subscribers : 0;
  publishers = stream.streams * stream.pairs() * (stream.publishers + replies);
  subscribers = stream.streams * stream.pairs() * (stream.subscribers + replies);
}

std::size_t affordable_queue(const Pools& pools, const Workload& stream) {
  const Ports ports(stream);
  const auto last = pools.lower_bound(stream.max_size);
  if (last == pools.end()) return 0;
  auto chunks = last->second;
  for (auto pool = pools.lower_bound(stream.min_size); pool != last; ++pool) {
    chunks = std::min(chunks, pool->second);
  }
  // A best-effort subscriber may still be reading a chunk that every queue has dropped.
  if (stream.delivery == Delivery::best_effort) chunks -= std::min(chunks, ports.subscribers);
  // Besides a queue's worth, a publisher accounts for the chunk that is being written or read.
  return std::max<std::size_t>(chunks / ports.publishers, 1) - 1;
}

}  // namespace mwbench::ice
