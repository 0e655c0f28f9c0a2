#pragma once

#include "system/usage.hpp"

namespace mwbench {

/// What some processes of one host used during the measuring.
struct Accounts {
  Usage usage;
  /// Each one's CPU time before the first step and after every step.
  std::vector<std::vector<Duration>> cpu_times;
  std::vector<Duration> read_at;
};

/// Keeps accounts without allocating between `open` and `close`.
class Accountant {
 public:
  /// `processes` share `cpus`.
  Accountant(std::vector<pid_t> processes, Cpus cpus, std::size_t steps)
      : processes_(std::move(processes)),
        cpus_(std::move(cpus)),
        accounts_{.cpu_times = {steps + 1, std::vector<Duration>(processes_.size())}} {
    accounts_.read_at.reserve(steps + 1);
  }

  void open() { before_.emplace(processes_, cpus_); }

  void read_cpu_times() {
    std::ranges::transform(processes_, accounts_.cpu_times.at(readings()).begin(), cpu_time_of);
    accounts_.read_at.push_back(Clock::now().time_since_epoch());
  }
  std::size_t readings() const { return accounts_.read_at.size(); }

  void close() {
    accounts_.usage = Census(processes_, cpus_).since(before_.value());
    closed_ = true;
  }
  /// Nothing until they are closed.
  std::optional<Accounts> accounts() const { return closed_ ? std::optional(accounts_) : std::nullopt; }

 private:
  std::vector<pid_t> processes_;
  Cpus cpus_;
  Accounts accounts_;
  std::optional<Census> before_;
  bool closed_ = false;
};

}  // namespace mwbench
