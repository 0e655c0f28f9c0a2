#pragma once

#include "scenario/seat.hpp"
#include "worker/accountant.hpp"
#include "worker/payload.hpp"

namespace mwbench {

/// All that a worker is told about one stream before it starts.
struct Job {
  std::string transport;
  Session session;
  /// The stream's place among the deployment's, and its name.
  std::size_t stream = 0;
  std::string stream_name;
  Settings settings;
  Workload workload;
  /// One for each step.
  std::vector<std::uint64_t> sizes;
  /// The guarantee in force.
  bool reliable = true;
  std::uint64_t priming = 0;
  Duration yield_interval{};
  std::uint64_t seed = 0;
  /// Random, whatever the seed, so that two runs never share a topic.
  std::uint64_t nonce = 0;
  /// Records in each log, and how many may wait in one before it is moved to disk.
  std::uint64_t log_capacity = 0;
  std::uint64_t spill_at = 0;
  /// Undelivered messages at which the publisher stops, for each step.
  std::vector<std::uint64_t> most_backlog;
  /// How many more the memory allows while news of them is under way.
  std::uint64_t spare_backlog = 0;
  /// Where the stream's part of the board begins.
  std::size_t board_offset = 0;
  /// The publishers of all streams are numbered through: this stream's first, and how many there are.
  std::size_t first_sender = 0;
  std::size_t senders = 1;
  /// The processes are on several hosts, so the board shows what the others do some milliseconds late.
  bool relayed = false;

  Seat seat;
  /// Empty to stay where it is.
  Cpus cpus;
  /// Another process of the run may need this one's core.
  bool shares_core = false;

  /// The pair's `publisher`, counted over all pairs.
  std::size_t source(std::size_t publisher) const {
    return Seat{seat.pair, false, publisher}.source_in(settings);
  }
  std::uint64_t tag(std::size_t publisher) const {
    return (nonce + first_sender + source(publisher)) % tag_count;
  }

  // These are for a publisher.
  std::size_t source() const { return source(seat.index); }
  std::size_t sender() const { return first_sender + source(); }
  /// The one that opens and closes the measuring for all.
  bool leads() const { return !seat.subscribes && sender() == 0; }
  /// With one reply at a time the sending thread reads it. Otherwise each path has a thread, so that
  /// a blocked publish holds no reply up.
  bool has_reply_threads() const {
    const bool one_at_a_time = settings.watermark == 1 && settings.subscribers == 1;
    return !seat.subscribes && settings.echo() && (!one_at_a_time || session.options.listener());
  }
};

/// One for each stream that a worker carries.
using Jobs = std::vector<Job>;

/// Addresses of subscribers, for each stream that a worker carries.
using Addresses = std::vector<std::vector<std::string>>;

/// The answer to a worker once every subscriber is open.
struct Peers {
  /// Of those that it publishes to.
  Addresses addresses;
  /// For the lead publisher to account for: the workers and the private broker's processes, and where
  /// they run. Empty on several hosts, which each keep their own accounts.
  std::vector<pid_t> processes;
  Cpus cpus;
};

struct Proceed {};

/// A worker's answer to each order; only some fields apply to each.
struct Reply {
  std::string error;
  /// Of its own subscribers.
  Addresses addresses;
  std::string library;
  Properties effective;
  bool memory_locked = false;
  std::optional<Accounts> accounts;
};

}  // namespace mwbench
