#include "socket_loop.hpp"

namespace {

void loop(const minimal::Arguments& arguments) {
  const auto port = static_cast<std::uint16_t>(std::stoi(arguments.address));
  if (arguments.ping)
    return minimal::exchange(arguments, mwbench::connect_socket("127.0.0.1", port, SOCK_DGRAM).get());
  const auto socket = minimal::bind_port(SOCK_DGRAM, port);
  minimal::announce_ready();
  sockaddr peer{};
  socklen_t length = sizeof peer;
  mwbench::checked(recvfrom(socket.get(), nullptr, 0, MSG_PEEK, &peer, &length), "receive");
  mwbench::checked(connect(socket.get(), &peer, length), "connect");
  minimal::exchange(arguments, socket.get());
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
