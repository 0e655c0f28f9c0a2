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

/// IPv4 addresses in dotted form. A transport listens on, and looks for peers at, these and no others.
struct Network {
  /// Of this process's host.
  std::string address = "127.0.0.1";
  /// Of every host that has workers, this one too, each once.
  std::vector<std::string> peers{"127.0.0.1"};
};

/// What a transport is opened with. Only `network` differs between the processes of a trial.
struct Session {
  Options options;
  /// With several streams it covers them all: it is reliable, or an echo, if any is, and a flood only if
  /// all are. Each Topic has its own stream's.
  Workload workload;
  /// A DDS domain from 1 to 100 that no other run holds.
  int private_domain = 1;
  Network network{};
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
  /// Subscribers read the very memory that the publisher wrote, so no bytes travel.
  bool zero_copy = false;
};

/// What an adapter can do beyond one publisher and one stream on one host. Trials that need more are skipped.
struct Abilities {
  /// Several publishers to one topic.
  bool fan_in = false;
  /// Several streams over the connections or participants that one stream would use.
  bool streams = false;
  /// It keeps to Session::network, and its broker to BrokerHost::address and BrokerHost::login.
  bool several_hosts = false;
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

  Abilities abilities{};
};

/// An `Adapter::open` for a Transport that is constructed from the Session.
template <typename ConcreteTransport>
std::unique_ptr<Transport> open_as(const Session& session) {
  return std::make_unique<ConcreteTransport>(session);
}

}  // namespace mwbench
