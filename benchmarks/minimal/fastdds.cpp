#include <fastdds/dds/subscriber/SampleInfo.hpp>

#include "fastdds/participant.hpp"
#include "loop.hpp"

namespace {

using namespace mwbench;
using namespace mwbench::fast_dds;

void loop(const minimal::Arguments& arguments) {
  const Session session{.workload = {.min_size = arguments.size, .max_size = arguments.size, .echo = true},
                        .private_domain = std::stoi(arguments.address)};
  Participant participant(session, true);
  const auto reader = participant.make_reader({.name = arguments.ping ? "pong" : "ping"});
  const auto writer = participant.make_writer({.name = arguments.ping ? "ping" : "pong"});

  Sample received;
  api::SampleInfo info;
  const auto take = [&](Duration patience) {
    return reader->wait_for_unread_message(to_time(patience)) &&
           reader->take_next_sample(&received, &info) == codes::RETCODE_OK && info.valid_data;
  };
  const auto write = [&](Sample& sample) {
    while (writer->write(&sample, api::HANDLE_NIL) == codes::RETCODE_TIMEOUT) continue;
  };

  if (!arguments.ping) {
    minimal::announce_ready();
    for (;;) {
      if (take(1s)) write(received);
    }
  }
  const std::vector<std::byte> message(arguments.size);
  Sample sent{message};
  const auto deadline = Clock::now() + 10s;
  // What is written before discovery ends goes nowhere.
  do {
    if (Clock::now() > deadline) throw Failure("no answer");
    write(sent);
  } while (!take(100ms));
  while (take(100ms)) continue;

  minimal::print_median(arguments, [&] {
    write(sent);
    if (!take(5s)) throw Failure("no answer");
  });
}

}  // namespace

int main(int argc, char** argv) { return minimal::run(argc, argv, loop); }
