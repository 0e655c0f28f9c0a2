#include "host/host_service.hpp"

#include "host/link.hpp"
#include "host/local_host.hpp"

namespace mwbench {

int serve_as_host(const Registry& registry) {
  auto channel = Channel::from_standard_streams();
  channel.limit_silence(60s);
  auto order = channel.receive<Order>();
  if (!order)
    throw Failure("no orders came: the launcher must pass standard input on, as docker exec -i does");
  Link link(std::move(channel), std::get<Introduce>(*order).longest_silence);
  const auto give_up_if_closed = [&] {
    if (link.closed()) throw Failure("the runner is gone");
  };
  LocalHost host(registry);
  for (; order; order = link.receive<Order>()) {
    Answer answer;
    try {
      answer = host.carry_out(*order, give_up_if_closed);
    } catch (const std::exception& error) {
      answer = Refusal{error.what()};
    }
    if (!link.send(answer)) return 1;
  }
  return 0;
}

}  // namespace mwbench
