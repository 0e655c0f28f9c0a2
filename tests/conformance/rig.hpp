#pragma once

#include <deque>
#include <functional>

#include "flow.hpp"
#include "host/private_broker.hpp"
#include "variants.hpp"

namespace mwbench::conformance {

/// Started at first use, and kept for later tests.
const PrivateBroker& shared_broker(const BrokerRecipe& recipe, const std::string& address);

/// Runs each task on a thread of its own, and reports what they throw.
void run_together(const std::vector<std::function<void()>>& tasks);

/// A trial's processes inside this one: a Transport for each, opened in the harness's order.
class Rig : public testing::TestWithParam<std::string> {
 protected:
  Traits traits_for(const Workload& workload) const {
    return variant.adapter->assess(variant.options, workload);
  }

  /// The largest of `sizes` that the adapter takes, since udp takes only a datagram.
  std::size_t largest_supported(const std::vector<std::size_t>& sizes) const;

  /// Fills `flows`, and returns once a message has passed on every path. A stream with fewer
  /// publishers or subscribers than another is absent from the last processes.
  void connect(std::vector<Workload> streams);

  /// Of the process with this number. Publishers come first.
  Session session_of(std::size_t process, const Workload& workload) const;

  void TearDown() override;

  Variant variant = variant_of(GetParam());
  /// Processes take these in turn, and the broker has the first.
  std::vector<std::string> hosts{"127.0.0.1"};
  std::vector<std::unique_ptr<Transport>> transports;
  std::deque<Flow> flows;
};

}  // namespace mwbench::conformance
