#pragma once

#include "runner/broker_pool.hpp"
#include "runner/outcome.hpp"
#include "runner/recording.hpp"
#include "runner/watchdog.hpp"
#include "runner/worker_group.hpp"

namespace mwbench {

/// What is going on, and the share of the measuring that is done.
using ShowActivity = std::function<void(std::string_view activity, double share)>;

/// The undelivered messages at which a publisher stops, without `max_backlog`.
std::uint64_t default_backlog(const Settings& settings, std::uint64_t size);

/// Whether a deployment would keep every CPU busy for longer than the watchdog allows.
bool would_starve_host(const Deployment& deployment, const Placement& placement, const Topology& topology);

/// Takes one deployment through its phases, each with a deadline.
class DeploymentRun {
 public:
  DeploymentRun(const Deployment& deployment, const Topology& topology, const ResultFolder& folder,
                ShowActivity show);

  /// Whatever goes wrong ends up in the outcome. No worker is left afterwards.
  Outcome run(BrokerPool& brokers);

  /// For each step, the logs of each pair.
  std::vector<std::vector<PairLogs>> collect() { return recording_.collect(); }

 private:
  void take_broker(BrokerPool& brokers);
  void start_workers();
  void connect(const std::vector<Reply>& bound);
  void read_back(const std::vector<Reply>& connected);
  void measure();
  void close();
  std::vector<Reply> gather_within_timeout(std::string_view activity);
  void check_publishers(TimePoint began) const;
  double share_measured() const;
  std::optional<Notice> broker_trouble() const;
  Notice explain(const std::string& error);
  std::string without_secrets(std::string text) const;

  const Deployment& deployment_;
  const Settings& settings_;
  const ResultFolder& folder_;
  ShowActivity show_;
  Outcome outcome_;
  LogSize log_size_;
  /// What all workers' jobs have in common.
  Job job_;
  Recording recording_;
  PrivateBroker* broker_ = nullptr;
  std::vector<pid_t> broker_processes_;
  WorkerGroup workers_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace mwbench
