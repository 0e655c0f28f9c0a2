#include "loop.hpp"
#include "mqtt/client.hpp"

namespace {

void loop(const minimal::Arguments& arguments) {
  using namespace mwbench;
  const paho::ClientSettings settings{.address = paho::address_from({{{"url", arguments.address}}})};
  paho::Client client(settings);
  client.start_consuming();
  client.log_in();
  client.subscribe_to(arguments.ping ? "minimal/pong" : "minimal/ping", settings.qos);
  const mqtt::string_ref topic(arguments.ping ? "minimal/ping" : "minimal/pong");

  const auto send = [&](const std::string& payload) {
    client.publish(topic, payload.data(), payload.size(), settings.qos, false);
  };
  const auto receive = [&] {
    auto message = client.consume_message();
    if (!message) throw std::runtime_error("lost the connection to the broker");
    return message;
  };

  if (arguments.ping) {
    const std::string payload(arguments.size, 'x');
    minimal::print_median(arguments, [&] {
      send(payload);
      receive();
    });
    return;
  }
  minimal::announce_ready();
  while (true) send(receive()->get_payload());
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
