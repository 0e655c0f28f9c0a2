#pragma once

#include <cstring>
#include <mutex>
#include <set>
#include <string>

#include "mwbench/errors.hpp"
#include "sockets.hpp"

namespace mwbench::zeromq {

/// An XPUB socket with one connection to each subscriber.
class Outlet {
 public:
  /// `name` is unique in the context.
  Outlet(zmq::context_t& context, const SocketSettings& settings, const std::string& name)
      : socket_(make_socket(context, zmq::socket_type::xpub, settings)),
        events_(make_socket(context, zmq::socket_type::pair, {})) {
    const auto address = "inproc://events/" + name;
    checked(zmq_socket_monitor(socket_.get().handle(), address.c_str(),
                               ZMQ_EVENT_CLOSED | ZMQ_EVENT_DISCONNECTED),
            "watch a ZeroMQ socket");
    events_.get().connect(address);
  }

  /// ZeroMQ's own thread would wait for ever to report to a reader that has gone.
  ~Outlet() { zmq_socket_monitor(socket_.get().handle(), nullptr, 0); }

  void connect(const std::string& address) {
    const std::scoped_lock turn(turn_);
    if (connected_.insert(address).second) socket_.get().connect(address);
  }

  /// For the only stream, which needs neither a lock nor a label.
  bool send(zmq::message_t& message, Duration patience) { return socket_.send(message, patience); }

  /// For one of several streams, from any thread.
  bool send_labelled(const std::string& label, zmq::message_t& message, Duration patience) {
    const std::unique_lock turn(turn_, patience);
    zmq::message_t first(label);
    if (!turn || !socket_.send(first, patience, ZMQ_SNDMORE)) return false;
    // Queues count whole messages, so there is room for the rest of one.
    if (!socket_.send(message, patience)) throw Failure("ZeroMQ took only the first frame of a message");
    return true;
  }

  /// Sending to a subscriber that has gone succeeds, so only this tells.
  void check_connections() {
    const std::scoped_lock lock(events_mutex_);
    zmq::message_t event;
    if (!events_.receive(event, 0ns)) return;
    std::uint16_t kind = 0;
    std::memcpy(&kind, event.data(), sizeof kind);
    zmq::message_t address;
    events_.receive(address, 0ns);
    throw Failure((kind == ZMQ_EVENT_CLOSED ? "cannot connect" : "lost the connection") +
                  (" to the subscriber at " + address.to_string()));
  }

 private:
  std::timed_mutex turn_;
  PatientSocket socket_;
  std::set<std::string> connected_;

  std::mutex events_mutex_;
  PatientSocket events_;
};

}  // namespace mwbench::zeromq
