#include "loop.hpp"
#include "rabbitmq/connection.hpp"

namespace {

using namespace mwbench;
using rabbit::bytes_of;

constexpr auto channel = rabbit::first_channel;
constexpr std::uint16_t prefetch = 1000;
constexpr std::uint64_t ack_every = 250;

void subscribe(rabbit::Connection& link, amqp_bytes_t name) {
  amqp_queue_declare(link.state(), channel, name, 0, 0, /*exclusive=*/1, 0, amqp_empty_table);
  amqp_exchange_declare(link.state(), channel, name, bytes_of("fanout"), 0, 0, /*auto_delete=*/1, 0,
                        amqp_empty_table);
  amqp_queue_bind(link.state(), channel, name, name, amqp_empty_bytes, amqp_empty_table);
  amqp_basic_qos(link.state(), channel, 0, prefetch, 0);
  amqp_basic_consume(link.state(), channel, name, amqp_empty_bytes, 0, 0, 0, amqp_empty_table);
  link.check_reply("subscribe");
}

void loop(const minimal::Arguments& arguments) {
  const auto address = rabbit::address_from({{{"url", arguments.address}}});
  rabbit::Connection in(address);
  rabbit::Connection out(address);
  subscribe(in, bytes_of(arguments.ping ? "minimal.pong" : "minimal.ping"));
  const auto exchange = bytes_of(arguments.ping ? "minimal.ping" : "minimal.pong");
  amqp_confirm_select(out.state(), channel);
  out.check_reply("turn publisher confirms on");

  const auto send = [&](amqp_bytes_t body) {
    out.check_status(
        amqp_basic_publish(out.state(), channel, exchange, amqp_empty_bytes, 0, 0, nullptr, body));
    while (out.next_frame(0ns)) continue;
  };
  const auto receive = [&](auto use) {
    amqp_maybe_release_buffers(in.state());
    amqp_envelope_t envelope;
    if (amqp_consume_message(in.state(), &envelope, nullptr, 0).reply_type != AMQP_RESPONSE_NORMAL) {
      throw std::runtime_error("lost the connection to the broker");
    }
    use(envelope.message.body);
    if (envelope.delivery_tag % ack_every == 0) amqp_basic_ack(in.state(), channel, envelope.delivery_tag, 1);
    amqp_destroy_envelope(&envelope);
  };

  if (arguments.ping) {
    const std::string payload(arguments.size, 'x');
    minimal::print_median(arguments, [&] {
      send(bytes_of(payload));
      receive([](amqp_bytes_t) {});
    });
    return;
  }
  minimal::announce_ready();
  while (true) receive(send);
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
