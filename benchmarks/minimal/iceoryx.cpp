#include <cstring>
#include <iceoryx_posh/popo/untyped_publisher.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iceoryx_posh/popo/wait_set.hpp>

#include "iceoryx/runtime.hpp"
#include "loop.hpp"
#include "mwbench/errors.hpp"

namespace {

using namespace iox::popo;

void loop(const minimal::Arguments& arguments) {
  const auto membership = mwbench::ice::join_roudi(arguments.address);
  const iox::capro::ServiceDescription pings("minimal", "loop", "ping");
  const iox::capro::ServiceDescription pongs("minimal", "loop", "pong");
  UntypedSubscriber subscriber(arguments.ping ? pongs : pings,
                               {.queueFullPolicy = QueueFullPolicy::BLOCK_PRODUCER});
  UntypedPublisher publisher(arguments.ping ? pings : pongs,
                             {.subscriberTooSlowPolicy = ConsumerTooSlowPolicy::WAIT_FOR_CONSUMER});
  WaitSet<1> waitset;
  if (waitset.attachEvent(subscriber, SubscriberEvent::DATA_RECEIVED).has_error()) {
    throw mwbench::Failure("cannot attach the subscriber");
  }

  const auto send = [&](const void* bytes) {
    void* chunk = publisher.loan(arguments.size).value();
    std::memcpy(chunk, bytes, arguments.size);
    publisher.publish(chunk);
  };
  const auto take = [&] {
    for (;; waitset.wait()) {
      if (const auto taken = subscriber.take(); !taken.has_error()) return taken.value();
    }
  };
  if (arguments.ping) {
    const std::vector<std::byte> message(arguments.size);
    return minimal::print_median(arguments, [&] {
      send(message.data());
      subscriber.release(take());
    });
  }
  minimal::announce_ready();
  for (;;) {
    const void* message = take();
    send(message);
    subscriber.release(message);
  }
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
