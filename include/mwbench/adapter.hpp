#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mwbench/broker.hpp"
#include "mwbench/options.hpp"
#include "mwbench/transport.hpp"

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
};

/// What a transport is opened with. The same in every process of a trial.
struct Session {
  Options options;
  Workload workload;
  /// A DDS domain from 1 to 100 that no other run holds.
  int private_domain = 1;
};

/// How a transport will behave with given options and workload.
struct Traits {
  /// If not empty, the trial is skipped for this reason.
  std::string unsupported{};
  /// The guarantee in force, which options such as qos=0 can lower.
  Delivery guarantee = Delivery::reliable;
  /// A library thread receives each message and passes it to the thread that stamps it.
  bool crosses_threads = false;
  /// Small unpaced messages to send before the warm-up, for a just-in-time compiler.
  std::uint64_t priming = 0;
  /// How often a sender that never waits lets the library's threads have the core.
  Duration yield_interval = 1ms;
  /// The UDP receive buffer that it asks for. A notice tells users whose system caps it lower.
  std::int64_t receive_buffer = 0;
};

/// One middleware. adapters/NAME/ defines `Adapter mwbench::adapters::NAME()`.
struct Adapter {
  std::string name;
  std::string summary;
  /// Such as "Fast-DDS 2.9.1". Empty for a baseline, which has no middleware.
  std::string library{};
  /// `label` and `preset` are added to every table.
  std::vector<OptionSpec> options{};

  /// Runs before anything starts, once for each planned trial, so it must be quick and connect to
  /// nothing. Throws a UsageError for options that cannot work or for files that are missing.
  Traits (*assess)(const Options&, const Workload&) = nullptr;

  std::unique_ptr<Transport> (*open)(const Session&) = nullptr;

  /// Optional; not called when the user gave `url`. Throws a UsageError if the broker is not
  /// installed, and returns nothing if these options need none.
  std::optional<BrokerRecipe> (*broker)(const Options&) = nullptr;

  /// Optional. Removes the files that killed workers of any run left, and no others. It runs before a
  /// run, and once a trial's workers are gone.
  void (*sweep)() = nullptr;
};

/// An `Adapter::open` for a Transport that is constructed from the Session.
template <typename ConcreteTransport>
std::unique_ptr<Transport> open_as(const Session& session) {
  return std::make_unique<ConcreteTransport>(session);
}

}  // namespace mwbench
