#pragma once

#include "host/captured_output.hpp"
#include "host/host.hpp"
#include "host/link.hpp"
#include "scenario/host_plan.hpp"
#include "system/process.hpp"

namespace mwbench {

/// Passes orders to `mwbench host` behind a launcher. Destruction ends it, and all that it started.
class LaunchedHost final : public Host {
 public:
  /// The host is lost once it has been silent for `longest_silence`.
  LaunchedHost(const HostChoice& choice, Duration longest_silence)
      : LaunchedHost(choice, longest_silence, make_pipe(), make_pipe()) {}
  ~LaunchedHost() override;

  Answer carry_out(const Order& order, const Meanwhile& meanwhile) override;
  bool reachable() const override { return link_.has_value(); }

 private:
  LaunchedHost(const HostChoice& choice, Duration longest_silence, Pipe orders, Pipe answers);

  std::string why_no_answer();
  [[noreturn]] void lose(const std::string& cause);

  std::string name_;
  Duration longest_silence_;
  CapturedOutput log_;
  ChildProcess launcher_;
  std::optional<Link> link_;
  /// From its first answer until it falls silent.
  bool answering_ = false;
};

}  // namespace mwbench
