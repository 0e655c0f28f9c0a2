// Preloaded, it makes CLOCK_MONOTONIC gain DRIFT_PPM from the time DRIFT_SINCE_NS on, as another host's
// would.

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) {
  static const auto real = reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  static const std::int64_t ppm = std::atoll(std::getenv("DRIFT_PPM"));
  static const std::int64_t since = std::atoll(std::getenv("DRIFT_SINCE_NS"));
  const int result = real(clock, time);
  if (clock != CLOCK_MONOTONIC) return result;
  auto nanoseconds = time->tv_sec * 1'000'000'000 + time->tv_nsec;
  nanoseconds += (nanoseconds - since) * ppm / 1'000'000;
  *time = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  return result;
}
