#include "roudi.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iceoryx_versions.hpp>

#include "pools.hpp"

asm(".pushsection .rodata\n"
    "mwbench_isolation_begin: .incbin \"" MWBENCH_ISOLATION
    "\"\n"
    "mwbench_isolation_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char mwbench_isolation_begin[], mwbench_isolation_end[];

namespace mwbench::ice {
namespace {

std::string configuration(const Pools& pools) {
  std::string text = "[general]\nversion = 1\n[[segment]]\n";
  for (const auto& [size, count] : pools) {
    text += fmt::format("[[segment.mempool]]\nsize = {}\ncount = {}\n", size, count);
  }
  return text;
}

std::string describe(const Pools& pools) {
  std::vector<std::string> each;
  for (const auto& [size, count] : pools) each.push_back(fmt::format("{} x {} B", count, size));
  return fmt::to_string(fmt::join(each, ", "));
}

}  // namespace

BrokerRecipe private_roudi(const Options& options) {
  const auto program = require_program("iox-roudi", {}, "install iceoryx");
  const auto pools = pools_for(options);
  const auto start = [=](BrokerHost& host) {
    host.write("isolation.so", {mwbench_isolation_begin, mwbench_isolation_end});
    host.write("pools.toml", configuration(pools));
    // Only the preloaded module makes the link `isolated`. Without it RouDi finds no configuration, and
    // ends before it has touched a shared name.
    // Monitoring would take the queues from a process that stalls for 1.5 s, while it still uses them.
    host.spawn({"/usr/bin/env", "LD_PRELOAD=./isolation.so", program, "--config-file", "isolated/pools.toml",
                "--monitoring-mode", "off"},
               {});
    host.wait_for_log("RouDi is ready for clients");
    // RouDi accepts only clients of its own release.
    return StartedBroker{std::filesystem::read_symlink(host.folder() + "/isolated"),
                         "RouDi " ICEORYX_LATEST_RELEASE_VERSION,
                         {{"pools", describe(pools)}, {"monitoring", "off"}}};
  };
  auto name = std::string(options.tuned() ? "roudi" : "roudi-stock");
  if (options.has("chunk_size")) {
    const auto size = chunk_size(options);
    name += fmt::format("-{}x{}", pools.at(size), size);
  }
  return {name, start};
}

}  // namespace mwbench::ice
