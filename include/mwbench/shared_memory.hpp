#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "mwbench/descriptor.hpp"

namespace mwbench {

inline constexpr std::size_t cache_line = 64;

/// Zeroed memory that processes share through its descriptor. It has no name, so none is ever left.
Descriptor make_shared_memory(std::size_t bytes);

/// Part of a file, mapped shared.
class Mapping {
 public:
  enum class Use {
    /// Pages are faulted in now, not on the timed path.
    prefaulted,
    on_demand,
  };

  Mapping() = default;
  Mapping(int descriptor, std::size_t offset, std::size_t bytes, Use use);

  template <typename T>
  T* as(std::size_t offset = 0) const {
    return reinterpret_cast<T*>(start_.get() + offset);
  }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* start) const;
  };
  std::unique_ptr<std::byte, Unmap> start_{nullptr, Unmap{0}};
};

/// Lets one thread sleep until another, in any process, has changed some shared state. Ringing
/// costs a system call only while someone sleeps.
class Doorbell {
 public:
  /// Sleeps unless `ready()`, for at most `patience`, and returns `ready()`.
  template <typename Ready>
  bool wait(Ready ready, Duration patience) {
    // Pairs with the fence in ring: either the ringer sees the sleeper, or the sleeper the change.
    sleeping_.store(1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (!ready()) sleep(patience);
    sleeping_.store(0, std::memory_order_relaxed);
    return ready();
  }

  /// Call after the change.
  void ring() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (sleeping_.load(std::memory_order_relaxed) != 0) wake();
  }

 private:
  void sleep(Duration patience);
  void wake();

  alignas(cache_line) std::atomic<std::uint32_t> sleeping_{0};
};

}  // namespace mwbench
