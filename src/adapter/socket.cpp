#include "mwbench/socket.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

namespace mwbench {
namespace {

/// Returns 0 or an errno value.
int connect_within(int socket, const addrinfo& target, Duration patience) {
  if (connect(socket, target.ai_addr, target.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  if (wait_for_events(socket, POLLOUT, patience) == 0) return ETIMEDOUT;
  return socket_option(socket, SOL_SOCKET, SO_ERROR);
}

}  // namespace

Descriptor bind_socket(const std::string& address, int type) {
  Descriptor bound(checked(socket(AF_INET, type | SOCK_CLOEXEC, 0), "open a socket"));
  const sockaddr_in local{.sin_family = AF_INET, .sin_addr = {inet_addr(address.c_str())}};
  checked(bind(bound.get(), reinterpret_cast<const sockaddr*>(&local), sizeof local), "bind " + address);
  if (type == SOCK_STREAM) checked(listen(bound.get(), SOMAXCONN), "listen");
  return bound;
}

std::uint16_t local_port(int socket) {
  sockaddr_in address{};
  socklen_t length = sizeof address;
  checked(getsockname(socket, reinterpret_cast<sockaddr*>(&address), &length), "read a socket's port");
  return ntohs(address.sin_port);
}

Descriptor connect_socket(const std::string& host, std::uint16_t port, int type) {
  const addrinfo wanted{.ai_socktype = type};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    throw Failure("cannot resolve " + host + ": " + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  const auto deadline = Clock::now() + connect_patience;
  int error = 0;
  for (const auto* target = found; target != nullptr; target = target->ai_next) {
    Descriptor link(socket(target->ai_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    error = link ? connect_within(link.get(), *target, deadline - Clock::now()) : errno;
    if (error != 0) continue;
    checked(fcntl(link.get(), F_SETFL, 0), "make a socket blocking");
    return link;
  }
  errno = error;
  fail_with_errno("connect to " + host + ":" + std::to_string(port));
}

void set_socket_option(int socket, int level, int name, int value) {
  checked(setsockopt(socket, level, name, &value, sizeof value), "set a socket option");
}

int socket_option(int socket, int level, int name) {
  int value = 0;
  socklen_t length = sizeof value;
  checked(getsockopt(socket, level, name, &value, &length), "read a socket option");
  return value;
}

}  // namespace mwbench
