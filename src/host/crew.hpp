#pragma once

#include "host/broker_pool.hpp"
#include "host/domain_lease.hpp"
#include "host/orders.hpp"
#include "host/watchdog.hpp"
#include "host/worker_group.hpp"
#include "scenario/registry.hpp"

namespace mwbench {

/// How long workers get to notice a command, or to report their own time-out.
inline constexpr Duration grace = 2s;

/// One host's share of a deployment: its board, its workers and any private broker.
class Crew {
 public:
  Crew(const Prepare& order, const Registry& registry, BrokerPool& brokers,
       const std::filesystem::path& folder);
  /// Without a Finish, as when the runner has vanished, it still leaves nothing behind.
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  ClaimDomain::Answer follow(const ClaimDomain& order);
  Done follow(const Start& order);
  Poll::Answer follow(const Poll& order);
  Done follow(const Connect& order);
  Inspect::Answer follow(const Inspect& order);
  Done follow(const Advance& order);
  Diagnose::Answer follow(const Diagnose& order);
  Finish::Answer follow(const Finish& order);
  LogPart follow(const Fetch& order) { return recording_.read_part(order.log, order.offset); }

  Recording& recording() { return recording_; }

 private:
  std::vector<pid_t> processes() const;
  void keep_accounts();
  void check_publishers() const;
  void check_broker();
  void dismiss(Duration patience);

  Jobs streams_;
  Seats seats_;
  const Adapter& adapter_;
  BrokerPool& brokers_;
  Recording recording_;
  std::optional<DomainLease> lease_;
  PrivateBroker* broker_ = nullptr;
  std::vector<pid_t> broker_processes_;
  /// Of all its processes.
  Cpus cpus_;
  Descriptor idle_hold_;
  WorkerGroup workers_;
  std::optional<Watchdog> watchdog_;
  std::optional<TimePoint> measuring_since_;
  TimePoint broker_seen_running_;
  /// On a single host the lead publisher keeps the accounts instead, at the exact moments.
  std::optional<Accountant> accountant_;
  std::optional<Accounts> accounts_;
  bool dismissed_ = false;
};

}  // namespace mwbench
