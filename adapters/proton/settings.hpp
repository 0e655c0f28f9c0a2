#pragma once

#include <algorithm>
#include <proton/delivery_mode.hpp>

#include "broker_j.hpp"
#include "mwbench/adapter.hpp"

namespace mwbench::amqp {

/// How links are set up, from the options and the workload.
struct Settings {
  Settings(const Options& options, const Workload& workload)
      : reliable(workload.delivery == Delivery::reliable),
        write_batch(options.tuned() && workload.flood ? 16 << 10 : 0) {
    const auto messages_in = [&](std::size_t bytes, std::size_t least) {
      return static_cast<int>(std::clamp<std::size_t>(bytes / workload.max_size, least, 1000));
    };
    const int roomy = messages_in(8 << 20, 2);
    window = options.number("window", roomy);
    const int tuned =
        options.text("broker") == "qpid" ? messages_in(broker_j_network_buffer / workload.streams, 1) : roomy;
    credit = static_cast<int>(options.number("credit", options.tuned() ? tuned : 10));
    credit_batch = options.tuned() ? credit - credit / 2 : 1;
  }

  proton::delivery_mode mode() const {
    return reliable ? proton::delivery_mode::AT_LEAST_ONCE : proton::delivery_mode::AT_MOST_ONCE;
  }

  bool reliable;
  /// Bytes that may be held back to share one write.
  std::size_t write_batch;
  /// Most messages that are sent and not yet accepted.
  std::int64_t window;
  int credit;
  /// Credit is renewed once this much is used.
  int credit_batch;
};

}  // namespace mwbench::amqp
