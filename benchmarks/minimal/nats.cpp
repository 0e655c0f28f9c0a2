#include "loop.hpp"
#include "nats/connection.hpp"

namespace {

void loop(const minimal::Arguments& arguments) {
  using namespace mwbench;
  nats::Connection connection({.address = nats::address_from({{{"url", arguments.address}}})});
  const auto subscription = connection.subscribe(arguments.ping ? "minimal.pong" : "minimal.ping", true);
  const auto receive = [&] {
    auto message = connection.next(subscription, 1min);
    if (!message) throw std::runtime_error("nothing arrived for a minute");
    return message;
  };

  if (arguments.ping) {
    const std::vector<std::byte> payload(arguments.size);
    minimal::print_median(arguments, [&] {
      connection.publish("minimal.ping", payload);
      receive();
    });
    return;
  }
  minimal::announce_ready();
  while (true) connection.publish("minimal.pong", nats::payload_of(receive()));
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
