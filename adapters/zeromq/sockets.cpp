#include "sockets.hpp"

#include <algorithm>

#include "mwbench/errors.hpp"

namespace mwbench::zeromq {
namespace {

constexpr std::size_t queue_bytes = 8 << 20;
constexpr std::size_t shortest_queue = 8;
constexpr std::size_t longest_lossless_queue = 1000;
/// Holds what a flood sends before the I/O thread next gets the core.
constexpr std::size_t longest_lossy_queue = 10'000;

bool moved(int result, const char* action) {
  if (result >= 0) return true;
  if (errno == EAGAIN || errno == EINTR) return false;
  throw Failure(std::string("cannot ") + action + ": " + zmq_strerror(errno));
}

}  // namespace

SocketSettings SocketSettings::from(const Options& options, const Workload& workload) {
  SocketSettings settings{.lossless = workload.delivery == Delivery::reliable};
  if (options.has("high_water_mark")) {
    settings.high_water_mark = static_cast<int>(options.number("high_water_mark"));
  } else if (options.tuned()) {
    const auto fitting = queue_bytes / std::max<std::size_t>(workload.max_size, 1);
    const auto longest = settings.lossless ? longest_lossless_queue : longest_lossy_queue;
    settings.high_water_mark =
        static_cast<int>(workload.streams * std::clamp(fitting, shortest_queue, longest));
  }
  return settings;
}

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const SocketSettings& settings) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::reconnect_ivl, -1);
  // The other direction keeps its default, because a full queue would drop subscriptions.
  if (type == zmq::socket_type::xpub) {
    socket.set(zmq::sockopt::xpub_nodrop, settings.lossless);
    if (settings.high_water_mark) socket.set(zmq::sockopt::sndhwm, *settings.high_water_mark);
  } else if (settings.high_water_mark) {
    socket.set(zmq::sockopt::rcvhwm, *settings.high_water_mark);
  }
  return socket;
}

bool PatientSocket::send(zmq::message_t& frame, Duration patience, int flags) {
  return moved(zmq_msg_send(frame.handle(), socket_.handle(), flags | waiting_flags(patience)), "publish");
}

bool PatientSocket::receive(zmq::message_t& frame, Duration patience) {
  return moved(zmq_msg_recv(frame.handle(), socket_.handle(), waiting_flags(patience)), "receive");
}

int PatientSocket::waiting_flags(Duration patience) {
  if (patience <= 0ns) return ZMQ_DONTWAIT;
  if (patience != limit_) {
    limit_ = patience;
    const auto limit = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(patience).count());
    socket_.set(zmq::sockopt::sndtimeo, limit);
    socket_.set(zmq::sockopt::rcvtimeo, limit);
  }
  return 0;
}

}  // namespace mwbench::zeromq
