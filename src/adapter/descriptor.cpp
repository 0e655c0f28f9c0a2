#include "mwbench/descriptor.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "mwbench/errors.hpp"
#include "system/clock.hpp"

namespace mwbench {

int wait_for_events(int descriptor, int events, Duration patience) {
  pollfd watched{descriptor, static_cast<short>(events), 0};
  const auto limit = to_timespec(std::max(patience, 0ns));
  if (ppoll(&watched, 1, &limit, nullptr) < 0 && errno != EINTR) fail_with_errno("poll");
  return watched.revents;
}

}  // namespace mwbench
