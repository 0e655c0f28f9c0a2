#include "system/process.hpp"

#include <gtest/gtest.h>
#include <poll.h>

namespace mwbench {
namespace {

TEST(Process, IsEndingByTheTimeAPeerSeesItsConnectionBreak) {
  auto input = make_pipe();
  auto output = make_pipe();
  ChildProcess child({"/bin/sh", "-c", "read line"}, {input.read_end.get(), output.write_end.get()});
  output.write_end = {};
  EXPECT_FALSE(is_ending(child.pid()));

  child.kill();
  ASSERT_EQ(wait_for_events(output.read_end.get(), POLLIN, 60s), POLLHUP);
  EXPECT_TRUE(is_ending(child.pid()));
  EXPECT_EQ(describe_exit(child.wait(60s).value()), "was killed by signal 9 (Killed)");
  EXPECT_TRUE(is_ending(child.pid()));
}

}  // namespace
}  // namespace mwbench
