#pragma once

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "loop.hpp"
#include "mwbench/socket.hpp"

namespace minimal {

inline mwbench::Descriptor bind_port(int type, std::uint16_t port) {
  mwbench::Descriptor socket(mwbench::checked(::socket(AF_INET, type, 0), "make a socket"));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  mwbench::checked(bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  return socket;
}

/// Blocking send and recv on one connected socket, and nothing else.
inline void exchange(const Arguments& arguments, int socket) {
  std::vector<char> message(arguments.size);
  const auto send_one = [&] { mwbench::checked(send(socket, message.data(), message.size(), 0), "send"); };
  const auto receive_one = [&] { return recv(socket, message.data(), message.size(), MSG_WAITALL) > 0; };
  if (!arguments.ping) {
    while (receive_one()) send_one();
    return;
  }
  print_median(arguments, [&] {
    send_one();
    receive_one();
  });
}

}  // namespace minimal
