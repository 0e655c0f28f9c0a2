#pragma once

#include <cstdint>
#include <optional>

#include "mwbench/adapter.hpp"

namespace mwbench::fast_dds {

inline constexpr std::uint64_t default_segment_size = 512 << 10;

enum class Path { udp, shm, data_sharing };

/// What the options and the workload ask of Fast-DDS. A zero leaves the value to the library or to
/// the user's profile. A participant's come from the session's workload, an endpoint's from its topic's.
struct Settings {
  /// Throws a UsageError for options that cannot work.
  Settings(const Options& options, const Workload& workload);

  bool tuned;
  Path path;
  /// The depth of a keep-last history; none for keep-all.
  std::optional<std::int32_t> keep_last;
  /// As the kernel grants them.
  int receive_buffer = 0;
  int send_buffer = 0;
  /// Most unacknowledged messages that a writer holds.
  std::int32_t window = 0;
  /// For the shared-memory transport of a process that publishes.
  std::uint32_t segment_size = 0;
  std::uint32_t port_queue_capacity = 0;
};

/// About how much of /dev/shm one data-sharing writer takes.
std::uint64_t shared_history_size(const Settings& settings, const Workload& workload);

/// About how much of /dev/shm all of a trial's processes take.
std::uint64_t shared_memory_needed(const Settings& settings, const Workload& workload);

std::vector<OptionSpec> option_table();

}  // namespace mwbench::fast_dds
