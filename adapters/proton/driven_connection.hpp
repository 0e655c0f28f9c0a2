#pragma once

#include <poll.h>

#include <functional>
#include <proton/connection.hpp>
#include <proton/io/connection_driver.hpp>
#include <proton/link.hpp>
#include <proton/messaging_handler.hpp>
#include <string>
#include <vector>

#include "mwbench/address.hpp"
#include "mwbench/descriptor.hpp"
#include "mwbench/errors.hpp"
#include "socket_common/timed_socket.hpp"

namespace mwbench::amqp {

/// Hears of one link, on whichever thread drives its connection.
class LinkListener {
 public:
  virtual void on_attach() {}
  /// Can throw a Failure.
  virtual void on_message(proton::message& /*message*/) {}
  virtual void on_settle() {}

 protected:
  ~LinkListener() = default;
};

/// Opens a link that a peer has attached, and returns its listener. Null if nobody wants it.
using Welcome = std::function<LinkListener*(proton::receiver&)>;

/// One AMQP connection, which moves only while its owner's thread drives it. Proton's container
/// would instead own the thread, and every publish would have to cross over to it.
class Connection final : private proton::messaging_handler {
 public:
  /// How long past its patience a transfer that is still moving may go on.
  static constexpr Duration overrun = 1ms;

  /// Says goodbye, so that a broker logs no fault and drops the queue that it made.
  ~Connection() override;

  /// Connects and logs in. Throws a Failure that names the cause.
  void log_in(const BrokerAddress& broker, const std::string& container_id);
  /// These two take a connected socket and do not wait for the other end.
  void call_peer(TimedSocket socket);
  void answer_peer(TimedSocket socket, Welcome welcome);

  void route(const proton::link& link, LinkListener& listener) { routes_.push_back({link, &listener}); }
  void forget(const LinkListener& listener);

  proton::connection get() const { return driver_.connection(); }
  /// A property that the other end announced, or "".
  std::string announced(const std::string& name) const;

  /// Writes what the socket takes without waiting.
  void write();
  /// Whether the last write took everything.
  bool written() const { return written_; }
  /// What to poll for, to go on.
  pollfd awaited() const {
    return {socket_.get(), static_cast<short>(written_ ? POLLIN : POLLIN | POLLOUT), 0};
  }
  /// Handles what has arrived, or arrives within `patience`. False if nothing did.
  bool read(Duration patience = 0ns);

  /// Writes and reads until `done()`. False if `patience` passed first.
  template <typename Done>
  bool drive(Done done, Duration patience) {
    write();
    if (done()) return true;
    const auto deadline = Clock::now() + patience;
    for (auto left = patience; left > -overrun && wait_and_read(left); left = deadline - Clock::now()) {
      // An acknowledgement can wait for the next call, when the caller has sent its own message.
      if (done()) return true;
      write();
      if (done()) return true;
    }
    return false;
  }

  /// Drives until the broker has answered a request to `action`, or throws.
  template <typename Done>
  void await(Done done, const std::string& action, Duration patience) {
    try {
      if (!drive(done, patience)) throw Failure("no answer in time");
    } catch (const Failure& failure) {
      throw Failure("cannot " + action + ": " + failure.what());
    }
  }

 private:
  struct Route {
    proton::link link;
    LinkListener* listener;
  };

  static std::string certificate_fault(const BrokerAddress& broker);
  void handshake(const BrokerAddress& broker, proton::connection_options options, Duration patience);
  void start(TimedSocket socket, std::string peer);
  /// False if nothing arrived and no room to write came up.
  bool wait_and_read(Duration patience);
  void dispatch();
  /// The first cause is thrown by the call that is driving.
  void fail(const std::string& cause);
  /// Null once the link's endpoint has gone.
  template <typename FindLink>
  LinkListener* listener_of(FindLink find_link) const;

  void on_receiver_open(proton::receiver& receiver) override;
  void on_message(proton::delivery& delivery, proton::message& message) override;
  void on_tracker_settle(proton::tracker& tracker) override;
  void on_tracker_reject(proton::tracker& /*tracker*/) override { fail("the broker rejected a message"); }
  void on_tracker_release(proton::tracker& /*tracker*/) override {
    fail("the broker released a message, which it does when no queue takes it");
  }

  void on_connection_open(proton::connection& connection) override;
  void on_error(const proton::error_condition& error) override;
  void on_connection_close(proton::connection& /*connection*/) override {
    fail(peer_ + " closed the connection");
  }
  void on_session_close(proton::session& /*session*/) override { fail(peer_ + " ended the session"); }
  void on_sender_close(proton::sender& /*sender*/) override { fail(peer_ + " closed the link"); }
  void on_receiver_close(proton::receiver& /*receiver*/) override { fail(peer_ + " closed the link"); }
  void on_sender_detach(proton::sender& sender) override { on_sender_close(sender); }
  void on_receiver_detach(proton::receiver& receiver) override { on_receiver_close(receiver); }

  proton::io::connection_driver driver_;
  std::vector<Route> routes_;
  Welcome welcome_;
  TimedSocket socket_{Descriptor()};
  std::string peer_;
  std::string failure_;
  bool to_broker_ = false;
  bool written_ = true;
  bool opened_ = false;
  bool heartbeats_ = false;
};

}  // namespace mwbench::amqp
