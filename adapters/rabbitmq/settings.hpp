#pragma once

#include <cstdint>
#include <string>

#include "broker_common/window.hpp"
#include "mwbench/address.hpp"

namespace mwbench::rabbit {

/// The options and the workload, worked out.
struct Settings {
  BrokerAddress address;
  std::size_t max_size = 0;

  bool confirms = true;
  Window window;
  /// Small writes are gathered into full segments until the publisher waits or flushes.
  bool cork = false;

  /// Ask for each message with basic.get.
  bool get = false;
  /// Whether subscribers acknowledge, and after how much.
  bool acknowledge = true;
  Window ack_batch;
  /// 0 for no limit.
  std::uint16_t prefetch = 0;
};

/// The way of one topic's messages: through an exchange of its own, or straight to a named queue.
struct Route {
  std::string exchange;
  std::string queue;
};

}  // namespace mwbench::rabbit
