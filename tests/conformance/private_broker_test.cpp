#include <gtest/gtest.h>

#include "rig.hpp"

namespace mwbench::conformance {
namespace {

TEST(PrivateBroker, CountsNoHelperThatHasEnded) {
  // Nobody reaps an orphan until the broker ends.
  const auto* const script = R"(
    helper=$(sleep 0.1 >/dev/null & echo $!)
    until grep -q ') Z ' /proc/$helper/stat; do sleep 0.01; done
    echo ready
    exec sleep 600)";
  const auto start = [&](BrokerHost& host) {
    host.spawn({"/bin/sh", "-c", script}, {});
    host.wait_for_log("ready");
    return StartedBroker{};
  };
  EXPECT_EQ(shared_broker({"with-a-zombie", start}, "127.0.0.1").processes().size(), 1);
}

}  // namespace
}  // namespace mwbench::conformance
