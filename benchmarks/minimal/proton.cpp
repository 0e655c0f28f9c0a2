// Through RabbitMQ or Broker-J at the URL in ADDRESS, or peer to peer if ADDRESS is a port.

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <proton/connection.hpp>
#include <proton/delivery.hpp>
#include <proton/io/connection_driver.hpp>
#include <proton/message.hpp>
#include <proton/messaging_handler.hpp>
#include <proton/receiver_options.hpp>
#include <proton/sender_options.hpp>
#include <proton/transport.hpp>
#include <proton/uuid.hpp>

#include "java_common/java.hpp"
#include "loop.hpp"
#include "mwbench/address.hpp"
#include "mwbench/socket.hpp"
#include "proton/rabbitmq_queue.hpp"
#include "proton/settings.hpp"

namespace {

using namespace mwbench;

constexpr int credit = 1000;

/// A connection with one link.
struct Link : proton::messaging_handler {
  Link(Descriptor connected, const BrokerAddress& broker, bool accepted = false)
      : socket(std::move(connected)) {
    set_socket_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
    proton::connection_options options(*this);
    options.container_id(proton::uuid::random().str()).sasl_enabled(!broker.host.empty());
    options.virtual_host(broker.path);
    accepted ? driver.accept(options) : driver.connect(options);
  }

  void write() {
    dispatch();
    for (auto output = driver.write_buffer(); output.size > 0; output = driver.write_buffer()) {
      driver.write_done(std::size_t(checked(::send(socket.get(), output.data, output.size, 0), "send")));
    }
  }

  void read(int flags = 0) {
    const auto input = driver.read_buffer();
    const auto size = recv(socket.get(), input.data, input.size, flags);
    if (size == 0) throw Failure("the connection closed");
    if (size > 0) driver.read_done(std::size_t(size));
    dispatch();
  }

  void dispatch() {
    if (!driver.dispatch()) throw Failure(driver.transport().error().what());
  }

  template <typename Done>
  void until(Done done) {
    for (write(); !done(); write()) read();
  }

  void send(const std::string& bytes) {
    if (sender.credit() <= 0) until([this] { return sender.credit() > 0; });
    const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.data());
    body.assign(start, start + bytes.size());
    message.body() = body;
    sender.send(message);
    write();
    read(MSG_DONTWAIT);
  }

  void on_receiver_open(proton::receiver& opened) override {
    if (opened.uninitialized()) opened.open(proton::receiver_options().credit_window(0));
    receiver = opened;
    receiver.add_credit(credit);
  }

  void on_message(proton::delivery& /*delivery*/, proton::message& arrived) override {
    proton::coerce(arrived.body(), received);
    if (echo != nullptr) echo->send(received);
    if (receiver.credit() <= credit / 2) receiver.add_credit(std::uint32_t(credit - receiver.credit()));
  }

  Descriptor socket;
  proton::io::connection_driver driver;
  proton::sender sender;
  proton::receiver receiver;
  proton::message message;
  proton::binary body;
  std::string received;
  Link* echo = nullptr;
};

Descriptor listen_on(std::uint16_t port) {
  Descriptor listener(checked(socket(AF_INET, SOCK_STREAM, 0), "open a socket"));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  checked(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  checked(listen(listener.get(), 2), "listen");
  minimal::announce_ready();
  return listener;
}

void loop(const minimal::Arguments& arguments) {
  const bool brokered = arguments.address.starts_with("amqp:");
  const auto broker =
      brokered ? broker_address({{{"url", arguments.address}}}, {{"amqp", 5672}}) : BrokerAddress{};
  const auto port = brokered ? broker.port : static_cast<std::uint16_t>(std::stoi(arguments.address));
  const auto listener = brokered || arguments.ping ? Descriptor() : listen_on(port);
  const auto connection = [&] {
    return listener ? Descriptor(checked(accept(listener.get(), nullptr, nullptr), "accept"))
                    : connect_socket("127.0.0.1", port, SOCK_STREAM);
  };
  Link there(connection(), broker, static_cast<bool>(listener));
  Link back(connection(), broker, static_cast<bool>(listener));
  auto& out = arguments.ping ? there : back;
  auto& in = arguments.ping ? back : there;

  // Of the private brokers, only Broker-J has a virtual host in its URL.
  const bool broker_j = !broker.path.empty();
  const std::string exchange = broker_j ? "amq.topic/" : "/exchange/amq.topic/";
  const auto mode = proton::delivery_mode::AT_LEAST_ONCE;
  out.message.inferred(true);
  out.sender = out.driver.connection().open_sender(exchange + (arguments.ping ? "ping" : "pong"),
                                                   proton::sender_options().delivery_mode(mode));
  out.write();
  if (brokered) {
    const std::string key = arguments.ping ? "pong" : "ping";
    in.driver.connection().open_receiver(broker_j ? exchange + key : amqp::make_rabbitmq_queue(broker, key),
                                         proton::receiver_options().delivery_mode(mode).credit_window(0));
  }
  in.until([&] { return static_cast<bool>(in.receiver); });
  out.until([&] { return out.sender.credit() > 0; });

  if (!arguments.ping) {
    if (brokered) minimal::announce_ready();
    in.echo = &out;
    in.until([] { return false; });
  }
  const std::string body(arguments.size, 'x');
  const auto round_trip = [&] {
    out.send(body);
    in.received.clear();
    // The last reply is accepted while this message is under way.
    for (in.write(); in.received.empty();) in.read();
  };
  minimal::print_median(arguments, round_trip, broker_j ? jvm_priming({}) : 1000);
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
