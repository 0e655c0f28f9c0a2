#pragma once

#include <map>

#include "system/scheduling.hpp"

namespace mwbench {

/// What the kernel counted for one thread, or for a process.
struct ThreadUsage {
  Duration cpu{};
  /// Ready to run, but without a core.
  Duration waited{};
  /// How often it was given one.
  std::int64_t turns = 0;
  std::int64_t involuntary_switches = 0;
};

struct ProcessUsage {
  Duration cpu{};
  std::int64_t involuntary_switches = 0;
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;
  /// Datagrams that did not fit the receive buffers of its sockets.
  std::int64_t udp_drops = 0;
  std::int64_t max_rss_bytes = 0;
  /// The thread that waited longest for a core.
  ThreadUsage most_delayed;
};

/// A program that is not part of the run.
struct Neighbour {
  std::string name;
  pid_t pid = 0;
  Duration cpu{};
};

/// What some processes, and the rest of the machine, did between two censuses.
struct Usage {
  Duration window{};
  std::vector<ProcessUsage> processes;
  /// Time for which a hypervisor withheld their cores.
  Duration steal{};
  /// The busiest other program on their cores.
  std::optional<Neighbour> neighbour;
};

/// The kernel's counters at one moment. Taking one costs about a millisecond.
class Census {
 public:
  /// `processes` share `cpus`. Neither this process nor its parent counts as a neighbour.
  Census(const std::vector<pid_t>& processes, const Cpus& cpus);

  Usage since(const Census& earlier) const;

 private:
  struct Counters {
    ProcessUsage process;
    std::map<pid_t, ThreadUsage> threads;
  };
  static Counters read_counters(pid_t process, const std::map<std::string, std::int64_t>& drops_by_socket);
  std::optional<Neighbour> busiest_since(const Census& earlier) const;

  Cpus cpus_;
  std::vector<Counters> watched_;
  std::map<pid_t, Duration> others_;
  Duration steal_{};
  TimePoint taken_;
};

/// Of all threads, in one system call or two. Zero if the process is gone.
Duration cpu_time_of(pid_t process);

/// Lets `max_rss_bytes` start again from the present size.
void reset_peak_memory(pid_t process);

}  // namespace mwbench
