#include "socket_loop.hpp"

namespace {

mwbench::Descriptor accept_one(std::uint16_t port) {
  const auto listener = minimal::bind_port(SOCK_STREAM, port);
  mwbench::checked(listen(listener.get(), 1), "listen");
  minimal::announce_ready();
  return mwbench::Descriptor(mwbench::checked(accept(listener.get(), nullptr, nullptr), "accept"));
}

void loop(const minimal::Arguments& arguments) {
  const auto port = static_cast<std::uint16_t>(std::stoi(arguments.address));
  const auto socket =
      arguments.ping ? mwbench::connect_socket("127.0.0.1", port, SOCK_STREAM) : accept_one(port);
  mwbench::set_socket_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  minimal::exchange(arguments, socket.get());
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
