#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <optional>

#include "mwbench/socket.hpp"
#include "mwbench/transport.hpp"

namespace mwbench {

/// A socket that waits inside send and recv, so that a message costs one system call, not a poll too.
class TimedSocket {
 public:
  explicit TimedSocket(Descriptor socket) : socket_(std::move(socket)) {}

  int get() const { return socket_.get(); }

  /// These return the bytes moved, or nothing once `patience` has passed.
  std::optional<std::size_t> send(const msghdr& message, Duration patience) {
    const int flags = MSG_NOSIGNAL | wait_flag(SO_SNDTIMEO, send_patience_, patience);
    return outcome(sendmsg(get(), &message, flags), "send");
  }
  std::optional<std::size_t> send(Bytes bytes, Duration patience) {
    const int flags = MSG_NOSIGNAL | wait_flag(SO_SNDTIMEO, send_patience_, patience);
    return outcome(::send(get(), bytes.data(), bytes.size(), flags), "send");
  }
  std::optional<std::size_t> receive(std::span<std::byte> buffer, Duration patience) {
    const int flags = wait_flag(SO_RCVTIMEO, receive_patience_, patience);
    return outcome(recv(get(), buffer.data(), buffer.size(), flags), "receive");
  }

 private:
  int wait_flag(int option, Duration& in_force, Duration wanted) {
    if (wanted < 1us) return MSG_DONTWAIT;
    if (wanted != in_force) {
      const timeval limit{wanted / 1s, wanted % 1s / 1us};
      checked(setsockopt(get(), SOL_SOCKET, option, &limit, sizeof limit), "set a socket's time limit");
      in_force = wanted;
    }
    return 0;
  }

  static std::optional<std::size_t> outcome(ssize_t result, std::string_view action) {
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
    return checked(result, action);
  }

  Descriptor socket_;
  Duration send_patience_{};
  Duration receive_patience_{};
};

/// What a baseline's subscriber gives as its address.
inline std::string subscriber_address(const std::string& host, int socket) {
  return host + ":" + std::to_string(local_port(socket));
}

inline TimedSocket connect_to_subscriber(const std::string& address, int type) {
  const auto colon = address.find(':');
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(colon + 1)));
  return TimedSocket(connect_socket(address.substr(0, colon), port, type));
}

}  // namespace mwbench
