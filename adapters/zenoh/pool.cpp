#include "pool.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <list>
#include <thread>

#include "peer.hpp"
#include "shm_common/dev_shm.hpp"

namespace mwbench::zen {
namespace {

constexpr std::size_t allocator_overhead = 64 << 10;

}  // namespace

std::size_t pool_size(const Workload& stream) {
  return std::max<std::size_t>(4 * stream.max_size, 512 << 10) + allocator_overhead;
}

#if defined(Z_FEATURE_SHARED_MEMORY) && defined(Z_FEATURE_UNSTABLE_API)

namespace {

constexpr std::size_t most_buffers = 256;
/// What Zenoh keeps beside the pools of each process, to count its buffers' users.
constexpr std::uint64_t metadata_size = 1280 << 10;

/// Keeps hold of each buffer until its subscribers have let go, and then uses it again. Zenoh would discard
/// one that nobody has held for 100 ms, such as one on its way to a subscriber that is behind.
class ReusingPool final : public Pool {
 public:
  explicit ReusingPool(std::size_t size) : room_(size - allocator_overhead) {
    must(z_shm_provider_default_new(provider_.fresh(), size), "make a pool in shared memory");
  }

  bool fill(z_owned_bytes_t& payload, Bytes message, Duration patience) override {
    auto* buffer = free_buffer(message.size());
    if (buffer == nullptr) {
      for (const auto deadline = Clock::now() + patience; buffer == nullptr;) {
        if (Clock::now() >= deadline) return false;
        sched_yield();
        buffer = free_buffer(message.size());
      }
    }
    std::memcpy(z_shm_mut_data_mut(buffer), message.data(), message.size());
    z_owned_shm_t shared;
    z_shm_clone(&shared, sent_.back().loan());
    must(z_bytes_from_shm(&payload, z_move(shared)), "wrap a message");
    return true;
  }

 private:
  /// Becomes the last of `sent_`. Null if there is none.
  z_loaned_shm_mut_t* free_buffer(std::size_t size) {
    while (!sent_.empty()) {
      auto* const oldest = z_shm_try_mut(&*sent_.front());
      if (oldest == nullptr) break;
      if (z_shm_mut_len(oldest) == size) {
        sent_.splice(sent_.end(), sent_, sent_.begin());
        return oldest;
      }
      // A buffer's length is its message's. An allocation would give up if it collected only smaller ones.
      sent_.pop_front();
      z_shm_provider_garbage_collect(provider_.loan());
    }
    // Even an allocation that fails makes work for Zenoh's watchdogs.
    if (sent_.size() >= std::min(most_buffers, room_ / size)) return nullptr;
    z_buf_layout_alloc_result_t result;
    z_shm_provider_alloc_gc_defrag(&result, provider_.loan(), size);
    if (result.status != ZC_BUF_LAYOUT_ALLOC_STATUS_OK) {
      if (sent_.empty()) throw Failure(fmt::format("Zenoh's empty pool has no buffer of {} B", size));
      return nullptr;
    }
    z_shm_from_mut(sent_.emplace_back().fresh(), z_move(result.buf));
    return z_shm_try_mut(&*sent_.back());
  }

  std::size_t room_;
  Owned<z_owned_shm_provider_t> provider_;
  std::list<Owned<z_owned_shm_t>> sent_;
};

/// Zenoh leaves some of its files even at an orderly exit.
struct OwnFiles {
  ~OwnFiles() {
    for (const auto& file : dev_shm::open_files()) {
      if (file.extension() == ".zenoh") unlink(file.c_str());
    }
  }
  dev_shm::Claim claim{"zenoh"};
};

std::vector<pid_t> sleeping_watchdogs() {
  std::vector<pid_t> threads;
  for (const auto& task : dev_shm::entries_of("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(task / "stat"), status);
    if (status.find("(Watchdog ") != std::string::npos && status.find(") S ") != std::string::npos) {
      threads.push_back(std::stoi(status));
    }
  }
  return threads;
}

/// Two threads start with the first buffer, and give themselves SCHED_FIFO 1. A busy worker above them would
/// starve them, and so lose its buffers or hang.
void schedule_watchdogs_as_this_thread() {
  Owned<z_owned_bytes_t> first;
  ReusingPool(pool_size({})).fill(*first, std::as_bytes(std::span("first")), 0ns);
  constexpr std::size_t expected = 2;
  std::vector<pid_t> watchdogs;
  for (const auto deadline = Clock::now() + 1s; watchdogs.size() < expected && Clock::now() < deadline;) {
    std::this_thread::sleep_for(1ms);
    watchdogs = sleeping_watchdogs();
  }
  sched_param own{};
  sched_getparam(0, &own);
  for (const pid_t thread : watchdogs) sched_setscheduler(thread, sched_getscheduler(0), &own);
}

bool can_lock(std::size_t bytes) {
  void* const probe = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED) return false;
  const bool locked = mlock2(probe, bytes, MLOCK_ONFAULT) == 0;
  munmap(probe, bytes);
  return locked;
}

std::string lock_shortage(std::string_view amount) {
  return fmt::format(
      "zenoh needs to lock {}; run as root, allow memlock unlimited in /etc/security/limits.conf, or use "
      "path=tcp",
      amount);
}

}  // namespace

void prepare_for_pools() {
  static const OwnFiles files;
  schedule_watchdogs_as_this_thread();
}

void Mappings::expect(const Topic& subscribed) {
  pools_ += subscribed.publishers * pool_size(subscribed.workload);
  peers_ = std::max(peers_,
                    subscribed.carries_replies() ? subscribed.workload.subscribers : subscribed.publishers);
  require_room_with(0);
}

void Mappings::require_room_with(std::size_t own_pool) const {
  if (!can_lock(own_pool + pools_ + peers_ * metadata_size)) {
    throw Failure(lock_shortage("more memory for its pools than ulimit -l allows"));
  }
}

std::unique_ptr<Pool> make_pool(const Workload& stream, const Mappings& mappings) {
  mappings.require_room_with(pool_size(stream));
  if (const auto shortage = dev_shm::shortage("zenoh", pool_size(stream), "tcp"); !shortage.empty()) {
    throw Failure(shortage);
  }
  return std::make_unique<ReusingPool>(pool_size(stream));
}

std::string pool_obstacle(const Workload& workload) {
  // Places in a pool have 32 bits.
  if (pool_size(workload) > UINT32_MAX) return "zenoh with path=shm carries less than 1 GiB";
  const auto each = pool_size(workload) + metadata_size;
  // Zenoh locks all that a process maps: its own pool, and that of each peer that publishes to it.
  const auto mapped =
      workload.echo ? each * (1 + workload.subscribers) : each * workload.publishers + metadata_size;
  if (!can_lock(mapped)) return lock_shortage(fmt::format("{} MiB of memory", (mapped >> 20) + 1));
  const auto pools = workload.pairs() * (workload.publishers + (workload.echo ? workload.subscribers : 0));
  return dev_shm::shortage("zenoh", pools * pool_size(workload) + workload.processes * metadata_size, "tcp");
}

Bytes shared_bytes(const z_loaned_bytes_t* payload) {
  const z_loaned_shm_t* buffer = nullptr;
  if (z_bytes_as_loaned_shm(payload, &buffer) != Z_OK) {
    throw Failure("Zenoh sent a message over TCP, because its peers could not share memory; use path=tcp");
  }
  return std::as_bytes(std::span(z_shm_data(buffer), z_shm_len(buffer)));
}

void sweep_pools() {
  // Zenoh cannot tell whose files they were, so a run that used none leaves them all alone.
  const auto claims = dev_shm::abandoned_claims("zenoh");
  if (!claims.empty()) zc_cleanup_orphaned_shm_segments();
  for (const auto& claim : claims) unlink(claim.c_str());
}

#else

namespace {

[[noreturn]] void refuse() {
  throw NotInstalled(
      "zenoh: path=shm needs a zenoh-c with shared memory and the unstable API, as scripts/fetch-zenoh gets");
}

}  // namespace

void prepare_for_pools() { refuse(); }
void Mappings::expect(const Topic& /*subscribed*/) { refuse(); }
std::unique_ptr<Pool> make_pool(const Workload& /*stream*/, const Mappings& /*mappings*/) { refuse(); }
std::string pool_obstacle(const Workload& /*workload*/) { refuse(); }
Bytes shared_bytes(const z_loaned_bytes_t* /*payload*/) { refuse(); }
void sweep_pools() {}

#endif

}  // namespace mwbench::zen
