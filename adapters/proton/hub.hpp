#pragma once

#include <list>
#include <map>

#include "broker_common/turns.hpp"
#include "driven_connection.hpp"

namespace mwbench::amqp {

/// The connections of one endpoint, which the like endpoint of every other stream shares: one to a broker
/// or a subscriber, or one from each publisher that calls. Hold the turn to use it.
class Hub {
 public:
  explicit Hub(bool shared) : turns_(shared) {}

  Turns& turns() { return turns_; }

  /// For a hub that calls.
  Connection& connection() {
    return connections_.empty() ? connections_.emplace_back() : connections_.front();
  }

  void listen(const std::string& host);
  /// "HOST:PORT", or "" if it does not listen.
  const std::string& address() const { return address_; }
  /// `welcome` gets the links that `publishers` peers attach to `node`.
  void expect(const std::string& node, std::size_t publishers, Welcome welcome);

  /// Each must be called before what it was given goes away.
  void forget(const std::string& node) { welcomes_.erase(node); }
  void forget(const LinkListener& listener);

  /// Accepts, writes and reads until `done()`. False if `patience` passed first.
  template <typename Done>
  bool drive(Done done, Duration patience) {
    if (turns_.shared() || connections_.size() != 1 || most_callers_ > 1) return drive_all(done, patience);
    return connections_.front().drive(done, patience);
  }

 private:
  bool drive_all(const std::function<bool()>& done, Duration patience);
  std::vector<pollfd> sockets() const;
  bool serve(const std::vector<pollfd>& ready);
  void answer();

  Turns turns_;
  Descriptor listener_;
  std::string address_;
  std::size_t most_callers_ = 0;
  std::map<std::string, Welcome> welcomes_;
  std::list<Connection> connections_;
};

}  // namespace mwbench::amqp
