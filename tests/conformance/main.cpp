#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <fstream>

#include "hosts.hpp"
#include "mwbench/errors.hpp"
#include "system/process.hpp"

namespace mwbench::conformance {
namespace {

void become_root_of_a_namespace() {
  const auto user = geteuid();
  const auto group = getegid();
  checked(unshare(CLONE_NEWUSER), "make a user namespace");
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << "0 " << user << " 1";
  std::ofstream("/proc/self/gid_map") << "0 " << group << " 1";
}

/// DDS takes only an address that an interface has. And here every listening socket is the suite's own.
void enter_a_network_of_its_own() {
  if (geteuid() != 0) become_root_of_a_namespace();
  checked(unshare(CLONE_NEWNET), "make a network namespace");
  const auto script = fmt::format(
      "PATH=$PATH:/usr/sbin; ip link set lo up; ip address add {}/8 dev lo; ip address add {}/8 dev lo",
      first_host, second_host);
  if (ChildProcess({"/bin/sh", "-ec", script}, {0, 1, 2}).wait(20s) != 0) {
    throw Failure("cannot set up the loopback interface; install iproute2");
  }
}

}  // namespace
}  // namespace mwbench::conformance

int main(int argc, char** argv) try {
  mwbench::conformance::enter_a_network_of_its_own();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
