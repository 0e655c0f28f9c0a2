// Preloaded, it makes CLOCK_MONOTONIC gain DRIFT_PPM from the time DRIFT_SINCE_NS on, as another host's
// would.

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>

static std::int64_t setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::atoll(text);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) {
  static const auto real = reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  static const std::int64_t ppm = setting("DRIFT_PPM");
  static const std::int64_t since = setting("DRIFT_SINCE_NS");
  const int result = real(clock, time);
  if (clock != CLOCK_MONOTONIC) return result;
  auto nanoseconds = time->tv_sec * 1'000'000'000 + time->tv_nsec;
  nanoseconds += (nanoseconds - since) * ppm / 1'000'000;
  *time = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  return result;
}
