#pragma once

#include "runner/host_clocks.hpp"
#include "runner/outcome.hpp"

namespace mwbench {

/// What is going on, and the share of the measuring that is done.
using ShowActivity = std::function<void(std::string_view activity, double share)>;

/// Takes one deployment through its phases on all of its hosts, each phase with a deadline.
class DeploymentRun {
 public:
  DeploymentRun(const Deployment& deployment, Hosts& hosts, ShowActivity show);

  /// Whatever goes wrong ends up in the outcome. No worker is left afterwards.
  Outcome run();

  /// The logs of each stream. They last until this host is told to Forget.
  std::vector<StreamLogs> collect();

 private:
  void prepare(std::size_t host);
  void take_hosts();
  void claim_domain();
  void take_broker();
  void freeze_brokers();
  void connect(const std::vector<Reply>& bound);
  void measure();
  void close();
  void finish();
  void fetch_logs(std::size_t host);

  /// Waits for a reply from every worker. `tick` is called often, and says whether to wait on.
  std::vector<Reply> gather(std::string_view activity, const std::function<bool()>& tick);
  std::vector<Reply> gather_within_timeout(std::string_view activity);
  Poll::Answer poll(std::size_t host, Duration patience);
  /// Shows `activity`, and gives up on a stop signal.
  void keep_waiting(std::string_view activity) const;
  double share_measured() const;
  Diagnose::Answer diagnose();
  /// On those that still answer. A failure is noted, and the other hosts still get their turn.
  void on_each_host(const std::function<void(std::size_t)>& action);
  void note_lost(const HostLost& error);
  Duration crowd_allowance() const;
  std::string without_secrets(std::string text) const;

  const Deployment& deployment_;
  Hosts& hosts_;
  ShowActivity show_;
  Outcome outcome_;
  Seating& seating_ = outcome_.seating;
  Jobs jobs_;
  Session session_;
  std::vector<std::string> secrets_;
  HostClocks clocks_;
  /// The hosts that have a board, this one first, with the CPUs that other programs have taken there.
  std::map<std::size_t, Cpus> prepared_;
  std::optional<TimePoint> measured_until_;
};

}  // namespace mwbench
