#pragma once

#include <cstdint>
#include <string>

#include "mwbench/descriptor.hpp"
#include "mwbench/errors.hpp"

namespace mwbench {

/// Long enough for a real network, and short enough that a wrong address is named within 5 s.
inline constexpr Duration connect_patience = 4s;

/// A blocking socket of `type` (SOCK_STREAM or SOCK_DGRAM) on a free port of an IPv4 address. A stream
/// socket is listening.
Descriptor bind_socket(const std::string& address, int type);
inline Descriptor bind_loopback(int type) { return bind_socket("127.0.0.1", type); }

std::uint16_t local_port(int socket);

/// A connected, blocking socket. Throws a Failure that names the address and the cause.
Descriptor connect_socket(const std::string& host, std::uint16_t port, int type);

void set_socket_option(int socket, int level, int name, int value);
int socket_option(int socket, int level, int name);

}  // namespace mwbench
