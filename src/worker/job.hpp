#pragma once

#include "scenario/settings.hpp"
#include "system/usage.hpp"

namespace mwbench {

/// All that one worker is told before it starts.
struct Job {
  std::string transport;
  Session session;
  Settings settings;
  /// One for each step.
  std::vector<std::uint64_t> sizes;
  /// The guarantee in force.
  bool reliable = true;
  std::uint64_t priming = 0;
  Duration yield_interval{};
  std::uint64_t seed = 0;
  /// Random, whatever the seed, so that two runs never share a topic.
  std::uint64_t nonce = 0;
  /// Records in each log.
  std::uint64_t log_capacity = 0;
  /// Undelivered messages at which the publisher stops, for each step.
  std::vector<std::uint64_t> most_backlog;

  std::size_t pair = 0;
  /// Nothing for the publisher.
  std::optional<std::size_t> subscriber;
  /// Empty to stay where it is.
  Cpus cpus;
  /// Another process of the run may need this one's core.
  bool shares_core = false;

  /// The publisher that opens and closes the measuring for all.
  bool leads() const { return pair == 0 && !subscriber; }
  /// With one reply at a time the sending thread reads it. Otherwise each path has a thread, so that
  /// a blocked publish holds no reply up.
  bool has_reply_threads() const {
    const bool one_at_a_time = settings.watermark == 1 && settings.subscribers == 1;
    return !subscriber && settings.echo() && (!one_at_a_time || session.options.listener());
  }
  std::uint64_t tag() const { return (nonce + pair) % 4096; }
};

/// The runner's answer once every subscriber is open.
struct Peers {
  /// Of the subscribers that this worker publishes to.
  std::vector<std::string> addresses;
  /// Workers, then the private broker's processes.
  std::vector<pid_t> processes;
  /// Where they run.
  Cpus cpus;
};

/// What the lead publisher saw of all `Peers::processes`.
struct Accounts {
  Usage usage;
  /// Each one's CPU time before the first step and after every step.
  std::vector<std::vector<Duration>> cpu_times;
  std::vector<Duration> read_at;
};

/// A worker's answer to each order; only some fields apply to each.
struct Reply {
  std::string error;
  /// Of its own subscribers.
  std::vector<std::string> addresses;
  std::string library;
  Properties effective;
  bool memory_locked = false;
  std::optional<Accounts> accounts;
};

}  // namespace mwbench
