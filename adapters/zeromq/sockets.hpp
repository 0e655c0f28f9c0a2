#pragma once

#include <optional>
#include <zmq.hpp>

#include "mwbench/options.hpp"
#include "mwbench/time.hpp"
#include "mwbench/workload.hpp"

namespace mwbench::zeromq {

struct SocketSettings {
  /// In messages. Empty for the library's own.
  std::optional<int> high_water_mark;
  /// A full queue holds the sender, and does not drop.
  bool lossless = true;

  static SocketSettings from(const Options& options, const Workload& workload);
};

/// It never reconnects, and closes at once.
zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const SocketSettings& settings);

/// Moves frames with a patience for each call, where ZeroMQ has a time limit for each socket.
class PatientSocket {
 public:
  explicit PatientSocket(zmq::socket_t socket) : socket_(std::move(socket)) {}

  zmq::socket_t& get() { return socket_; }

  /// Empties `frame` if it was taken.
  bool send(zmq::message_t& frame, Duration patience, int flags = 0);
  bool receive(zmq::message_t& frame, Duration patience);

 private:
  int waiting_flags(Duration patience);

  zmq::socket_t socket_;
  Duration limit_ = 0ns;
};

}  // namespace mwbench::zeromq
