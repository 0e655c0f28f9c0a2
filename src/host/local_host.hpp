#pragma once

#include "host/broker_pool.hpp"
#include "host/captured_output.hpp"
#include "host/crew.hpp"
#include "host/host.hpp"
#include "results/result_folder.hpp"

namespace mwbench {

/// Carries orders out in this process. Destruction ends all that it started.
class LocalHost final : public Host {
 public:
  explicit LocalHost(const Registry& registry) : registry_(registry) {}

  /// Spilled samples and brokers' logs go there. Otherwise the samples go to the folder for temporary
  /// files, and a broker's log comes with the workers'.
  void save_in(const ResultFolder& folder) { folder_ = &folder; }

  Answer carry_out(const Order& order, const Meanwhile& meanwhile) override;

  /// From Prepare until Forget.
  Recording& recording() { return crew_->recording(); }

 private:
  HostFacts follow(const Introduce& order);
  static TimePoint follow(const ReadClock& /*order*/) { return Clock::now(); }
  UseBroker::Answer follow(const UseBroker& order, const Meanwhile& meanwhile);
  Done follow(const DiscardBroker& order);
  Prepare::Answer follow(const Prepare& order);
  Finish::Answer follow(const Finish& order);
  Done follow(const Forget& order);
  template <typename CrewOrder>
  typename CrewOrder::Answer follow(const CrewOrder& order) {
    return crew_.value().follow(order);
  }

  const Registry& registry_;
  const ResultFolder* folder_ = nullptr;
  CapturedOutput broker_log_;
  bool swept_ = false;
  BrokerPool brokers_;
  std::optional<Crew> crew_;
};

}  // namespace mwbench
