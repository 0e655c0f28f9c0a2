#pragma once

#include <variant>

#include "host/placement.hpp"
#include "host/recording.hpp"
#include "results/summary.hpp"

// What the runner tells a host, its own or a launched one. Each order names the type of its answer.
// Times are on the clock of that host.

namespace mwbench {

struct Done {};

struct HostFacts {
  Fields environment;
  Topology topology;
  /// Equal for hosts that share CPUs, a clock, or a loopback interface. Empty where that is unknown.
  std::string machine_id;
  std::string clock_id;
  std::string network_id;
  /// False if the address named for it is not one of its own.
  bool has_address = true;
};

struct Introduce {
  using Answer = HostFacts;
  /// Empty unless the user named one.
  std::string address;
  /// After so long without a sign of the runner, a launched host ends all that it started.
  Duration longest_silence{};
};

struct ReadClock {
  using Answer = TimePoint;
};

/// Wakes or starts the private broker that these options need, and freezes the host's others.
struct UseBroker {
  struct Answer {
    StartedBroker started;
    std::string password;
  };
  /// Empty to freeze all.
  std::string transport;
  Options options;
  std::string address;
};

/// Ends the broker in use, which may hold what a troubled trial left behind.
struct DiscardBroker {
  using Answer = Done;
};

// The rest take a deployment through its phases, in this order.

/// Makes the board.
struct Prepare {
  struct Answer {
    /// CPUs to which another program has pinned a real-time thread.
    Cpus taken;
  };
  Jobs streams;
  Seats seats;
};

/// Holds a DDS domain until the end of the deployment.
struct ClaimDomain {
  struct Answer {
    /// Nothing if the one wanted is in use.
    std::optional<int> domain;
  };
  /// Nothing for any.
  std::optional<int> wanted;
  std::size_t participants = 0;
};

struct Start {
  using Answer = Done;
  struct Worker {
    std::string name;
    Cpus cpus;
    bool shares_core = false;
  };
  Session session;
  std::optional<int> priority;
  /// One for each seat.
  std::vector<Worker> workers;
  /// Variables that the workers need, which a launcher would not pass on.
  Properties environment;
  Cpus broker_cpus;
};

/// Waits a moment for the workers' replies. Throws if one reports an error, ends or hangs.
struct Poll {
  struct Answer {
    /// Once all have replied, one for each worker.
    std::optional<std::vector<Reply>> replies;
    /// The name of one that has not.
    std::string awaited;
    std::optional<BoardNews> news;
  };
  Duration patience{};
  /// Nothing for the runner's own host, whose board is the one that gathers all news.
  std::optional<BoardNews> news;
};

struct Connect {
  using Answer = Done;
  /// For each worker.
  std::vector<Addresses> addresses;
};

/// Reads back what the kernel has in force.
struct Inspect {
  struct Answer {
    /// The workers, then any broker.
    std::vector<ProcessRecord> records;
    /// Those in the accounts: the workers, then all of the broker's.
    std::vector<pid_t> processes;
  };
};

/// Lets the workers measure, or the second time close.
struct Advance {
  using Answer = Done;
};

/// Ends the trial, and names a process that has died or is frozen.
struct Diagnose {
  struct Answer {
    std::optional<Notice> broker;
    std::optional<Notice> worker;
  };
};

struct Finish {
  struct Answer {
    std::optional<Accounts> accounts;
    bool idle_states_held = false;
    std::optional<TimePoint> priority_ended;
    std::string logs;
    BoardNews news;
  };
  /// For the workers to exit in.
  Duration patience{};
};

struct Fetch {
  using Answer = LogPart;
  std::size_t log = 0;
  std::uint64_t offset = 0;
};

/// Frees the board.
struct Forget {
  using Answer = Done;
};

using Order = std::variant<Introduce, ReadClock, UseBroker, DiscardBroker, Prepare, ClaimDomain, Start, Poll,
                           Connect, Inspect, Advance, Diagnose, Finish, Fetch, Forget>;

/// A Failure on a launched host.
struct Refusal {
  std::string cause;
};

using Answer =
    std::variant<Refusal, Done, HostFacts, TimePoint, UseBroker::Answer, Prepare::Answer, ClaimDomain::Answer,
                 Poll::Answer, Inspect::Answer, Diagnose::Answer, Finish::Answer, LogPart>;

}  // namespace mwbench
