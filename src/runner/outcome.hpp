#pragma once

#include "runner/host_clocks.hpp"
#include "runner/seating.hpp"

namespace mwbench {

/// What became of a deployment, apart from its samples.
struct Outcome {
  Seating seating;
  /// Why it failed, if it did.
  std::optional<Notice> failure;
  bool interrupted = false;
  /// Its url can hold a password.
  std::optional<StartedBroker> broker;

  // These are known once the workers have connected.
  bool memory_locked = false;
  Properties effective;
  Properties versions;
  /// Workers come first, then any broker.
  std::vector<ProcessRecord> processes;
  /// For each of `processes`, its machine and the places in `accounts` that it sums.
  std::vector<std::size_t> machines;
  std::vector<std::vector<std::size_t>> members;
  /// The machine and process id at each place in `accounts`.
  std::vector<std::pair<std::size_t, pid_t>> accounted;

  /// Of all hosts, one after another. Only if it ran to its end.
  std::optional<Accounts> accounts;
  std::optional<TimePoint> priority_ended;
  bool idle_states_held = false;
  std::string logs;
  std::uint64_t foreign_messages = 0;
  Duration recorder_held_up{};
  /// Empty without launchers.
  std::vector<HostRecord> hosts;
  /// For each stream.
  std::vector<std::optional<Duration>> clock_errors;
  /// The lowest net.core.rmem_max of the workers' hosts.
  std::optional<double> receive_buffer_cap;

  /// False if some host's logs could not be fetched.
  bool logs_complete = true;

  /// When a stream sent.
  struct Sending {
    std::string name;
    TimePoint first = TimePoint::max();
    TimePoint last;
    /// A paced one also stands for the pause after its last message.
    TimePoint covers_until;
    bool stopped = false;
  };
  std::vector<Sending> sending;
  /// For each step, what each publisher spent spinning, in all its streams.
  std::vector<std::map<Seat, Duration>> pacing_cpu;

  void add_sending(const Stream& stream, const StreamLogs& steps);
  void add_replies(const std::vector<Reply>& connected, const Options& options);
  /// These take each host's answer.
  void add_processes(const std::map<std::size_t, Inspect::Answer>& inspected, const Hosts& all_hosts);
  void add_endings(const std::map<std::size_t, Finish::Answer>& endings, bool ran_to_end,
                   const Hosts& all_hosts);
  void add_hosts(const Deployment& deployment, const Hosts& all_hosts, const HostClocks& clocks);

  /// The lowest real-time priority of a worker; nothing if one had none.
  std::optional<int> priority() const;
  /// Whether every worker is where it was to be.
  bool placed_as_planned() const;
};

}  // namespace mwbench
