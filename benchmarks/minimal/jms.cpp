// On the ActiveMQ or OpenMQ at the URL in ADDRESS.

#include "java_common/java.hpp"
#include "jms/provider.hpp"
#include "loop.hpp"

namespace {

using namespace mwbench;
using jms::Endpoint;

/// Returns each message if it has somewhere to send it.
struct Echo final : Sink {
  void deliver(Bytes message) override {
    if (out != nullptr) out->send(message);
  }
  void fail(const std::string& /*cause*/) override {}

  Endpoint* out = nullptr;
};

void loop(const minimal::Arguments& arguments) {
  const auto* provider = arguments.address.starts_with("mq") ? "openmq" : "activemq";
  auto configuration =
      jms::configure({{{"provider", provider}, {"url", arguments.address}}}, {.max_size = arguments.size});
  configuration.values["name"] = arguments.ping ? "pong" : "ping";
  Endpoint in(configuration, Endpoint::Role::consumer, arguments.size);
  configuration.values["name"] = arguments.ping ? "ping" : "pong";
  Endpoint out(configuration, Endpoint::Role::producer, arguments.size);

  Echo echo;
  if (!arguments.ping) {
    echo.out = &out;
    minimal::announce_ready();
    while (true) in.receive(echo, 1h);
  }
  const std::vector<std::byte> body(arguments.size);
  const auto round_trip = [&](Bytes message) {
    out.send(message);
    if (!in.receive(echo, 10s)) throw Failure("no reply");
  };
  for (auto left = jvm_priming({}); left > 0; --left) round_trip(std::span(body).first(8));
  minimal::print_median(arguments, [&] { round_trip(body); });
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
