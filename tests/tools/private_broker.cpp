// private-broker TRANSPORT[,OPTION=VALUE...]
// Starts the broker that mwbench would, for tests and peers to use. Prints its URL, then its process
// ids, and keeps it until standard input closes.

#include "host/private_broker.hpp"

#include <fmt/format.h>

#include <iostream>
#include <limits>

#include "mwbench/shared_memory.hpp"
#include "scenario/variant.hpp"

int main(int argc, char** argv) try {
  using namespace mwbench;
  if (argc != 2) throw UsageError("usage: private-broker TRANSPORT[,OPTION=VALUE...]");
  const auto recipe = parse_variants(argv[1], built_registry()).front().private_broker();
  if (!recipe) throw UsageError("this transport has no private broker");
  // The log has no name, so a killed test leaves none behind.
  const auto log = make_shared_memory(0);
  const PrivateBroker broker(*recipe, std::filesystem::path(own_executable()).replace_filename("mwbench"),
                             fmt::format("/proc/self/fd/{}", log.get()));
  std::cout << fmt::format("{}\n{}\n", broker.started().url, fmt::join(broker.processes(), " "))
            << std::flush;
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
