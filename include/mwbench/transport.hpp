#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mwbench/errors.hpp"
#include "mwbench/options.hpp"
#include "mwbench/time.hpp"
#include "mwbench/workload.hpp"

// Adapters move bytes. They never take a sample's time, pace or count: the harness does that, in
// the same way for all. A broken connection is a Failure that names the cause; nothing reconnects.
//
// Threads: one thread at a time uses an endpoint, though not always the one that opened it.
// Different endpoints are used at the same time, and one that is blocked must not hold up another,
// except that those of different streams may wait for the connection that they share.
// All threads of a process may share one core at SCHED_FIFO, so never spin without sched_yield.

namespace mwbench {

using Bytes = std::span<const std::byte>;

/// Where received messages go. `deliver` stamps the time, and in an echo it also publishes.
class Sink {
 public:
  /// `message` need only stay valid during the call. Never throws.
  virtual void deliver(Bytes message) = 0;
  /// Reports a broken connection from a library's callback, where a Failure cannot be thrown.
  virtual void fail(const std::string& cause) = 0;

 protected:
  ~Sink() = default;
};

class Publisher {
 public:
  virtual ~Publisher() = default;

  /// Hands one message over, so that it travels with no further call. The caller then reuses the
  /// bytes. Returns false if that was not done within about `patience`. The next call, if there is
  /// one, repeats the same message, so an adapter can resume a partial write; it must arrive once.
  virtual bool publish(Bytes message, Duration patience) = 0;

  /// Sends anything held back and waits for outstanding acknowledgements. False if some remain.
  virtual bool flush(Duration /*patience*/) { return true; }
};

class Subscriber {
 public:
  virtual ~Subscriber() = default;

  /// Delivers the next message, or the few at hand, waiting about `patience` for the first.
  /// Returns false if there was none. With zero patience it does not wait.
  virtual bool receive(Sink& sink, Duration patience) = 0;

  /// From now until destruction, delivers from the library's own callback, one call at a time.
  /// Called once, before any publisher exists, and only under `dispatch=listener`.
  virtual void listen(Sink& /*sink*/) { throw Failure("this transport has no listener"); }

  /// What a publisher needs to reach this subscriber, where no broker or discovery does that.
  virtual std::string address() const { return {}; }
};

/// Each of its publishers' messages go to all of its subscribers.
struct Topic {
  /// Letters, digits and underscores; no other run uses it.
  std::string name;
  /// Stable from run to run, for users who name their own queues: "data_PAIR" or
  /// "reply_PAIR_SUBSCRIBER", and with several streams then "_STREAM", its number.
  std::string purpose;
  std::size_t subscribers = 1;
  std::size_t publishers = 1;
  /// Which of them is being opened, in `open_publisher`.
  std::size_t publisher = 0;
  /// Which stream it belongs to, and that stream's sizes, delivery and pattern.
  std::size_t stream = 0;
  Workload workload{};

  bool carries_replies() const { return purpose.starts_with("reply"); }
};

/// One process's link to the middleware. It outlives its endpoints. Opening takes at most a few
/// seconds, and destruction removes whatever was made on a broker.
class Transport {
 public:
  virtual ~Transport() = default;

  /// All subscribers are opened, in every process, before the first publisher.
  virtual std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) = 0;

  /// `addresses` holds each subscriber's address. There is no need to wait for discovery: the
  /// harness sends probes until one passes on every path. A subscriber may be receiving by now, but
  /// need not be, so do not wait for it to answer here.
  virtual std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                                    const std::vector<std::string>& addresses) = 0;

  /// The settings in force, read back from the library where it tells, with every one that
  /// `preset=tuned` changes. Called once the endpoints are open. No secrets, ports or per-run
  /// names: two runs of one configuration must describe themselves alike. The key
  /// "broker_version" is for a broker that announces itself.
  virtual Properties describe() const = 0;
};

}  // namespace mwbench
