#pragma once

#include "dds_common/dds.hpp"
#include "loop.hpp"

namespace minimal {

/// A tuned, reliable echo in the domain that ADDRESS names.
inline mwbench::Session dds_session(const Arguments& arguments) {
  return {.workload = {.min_size = arguments.size, .max_size = arguments.size, .echo = true},
          .private_domain = std::stoi(arguments.address)};
}

inline mwbench::Topic dds_topic(const Arguments& arguments, bool of_pings) {
  return {.name = of_pings ? "ping" : "pong", .workload = dds_session(arguments).workload};
}

inline mwbench::dds::Role dds_role(const Arguments& arguments) {
  return arguments.ping ? mwbench::dds::Role::publisher : mwbench::dds::Role::subscriber;
}

/// `write()` sends the ping, or returns what was last taken. `take(patience)` waits for a message.
template <typename Write, typename Take>
void dds_loop(const Arguments& arguments, Write write, Take take) {
  using namespace std::chrono_literals;
  if (!arguments.ping) {
    announce_ready();
    for (;;) {
      if (take(1s)) write();
    }
  }
  // What is written before discovery ends goes nowhere.
  const auto deadline = mwbench::Clock::now() + 10s;
  do {
    if (mwbench::Clock::now() > deadline) throw mwbench::Failure("no answer");
    write();
  } while (!take(100ms));
  while (take(100ms)) continue;

  print_median(arguments, [&] {
    write();
    if (!take(5s)) throw mwbench::Failure("no answer");
  });
}

}  // namespace minimal
