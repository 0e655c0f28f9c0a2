#pragma once

#include <cstddef>

namespace mwbench {

enum class Delivery { reliable, best_effort };

/// As much of a trial as an adapter needs to size its buffers and pick its settings.
struct Workload {
  Delivery delivery = Delivery::reliable;
  /// Messages of different sizes, none above `max_size`, can share one publisher.
  std::size_t min_size = 0;
  std::size_t max_size = 0;
  /// Subscribers of one data topic.
  std::size_t subscribers = 1;
  /// Worker processes in all.
  std::size_t processes = 2;
  /// Subscribers publish each message back, from inside Sink::deliver.
  bool echo = false;
  /// One-way with no pause. Only then may a publisher hold messages back until `flush`.
  bool flood = false;
  /// `receive` is only ever called with zero patience.
  bool polled = false;
  /// Publishers of one data topic, each in a process of its own. More than one only without `echo`.
  std::size_t publishers = 1;
  /// Streams that run at once. A process has endpoints and a thread for each that it takes part in.
  std::size_t streams = 1;
  /// Messages cross a network, so no memory or file is shared.
  bool several_hosts = false;
  /// Messages follow each other with no pause and no wait for each reply, so batching pays.
  bool pipelined = false;

  /// At least as many as there are. With several streams, `processes` counts those of all.
  std::size_t pairs() const {
    return (processes + publishers + subscribers - 1) / (publishers + subscribers);
  }
};

}  // namespace mwbench
