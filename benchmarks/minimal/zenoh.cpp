#include <thread>

#include "loop.hpp"
#include "zenoh/peer.hpp"
#include "zenoh/settings.hpp"

namespace {

using namespace mwbench;
using namespace mwbench::zen;

// Receives through Zenoh's own channel, as its pull examples do.
void loop(const minimal::Arguments& arguments) {
  const Workload workload{.min_size = arguments.size, .max_size = arguments.size, .echo = true};
  Endpoints endpoints;
  (arguments.ping ? endpoints.connect : endpoints.listen).insert("127.0.0.1:" + arguments.address);
  choose_threads({});
  const Peer peer(session_settings({}, workload), endpoints);

  z_owned_closure_sample_t callback;
  Owned<z_owned_fifo_handler_sample_t> channel;
  z_fifo_channel_sample_new(&callback, channel.fresh(), 16);
  Owned<z_owned_subscriber_t> subscriber;
  peer.declare(subscriber, arguments.ping ? "pong" : "ping", callback);
  Owned<z_owned_publisher_t> publisher;
  peer.declare(publisher, arguments.ping ? "ping" : "pong", publisher_options({}, workload));

  Owned<z_owned_sample_t> sample;
  z_owned_bytes_t payload;
  const auto receive = [&] { must(z_recv(channel.loan(), sample.fresh()), "receive"); };
  const auto put = [&] { must(z_publisher_put(publisher.loan(), z_move(payload), nullptr), "put"); };
  if (arguments.ping) {
    // What is put before the other's subscriber is known goes nowhere.
    std::this_thread::sleep_for(200ms);
    std::vector<std::uint8_t> message(arguments.size);
    return minimal::print_median(arguments, [&] {
      z_bytes_from_static_buf(&payload, message.data(), message.size());
      put();
      receive();
    });
  }
  minimal::announce_ready();
  for (;;) {
    receive();
    z_bytes_clone(&payload, z_sample_payload(sample.loan()));
    put();
  }
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
