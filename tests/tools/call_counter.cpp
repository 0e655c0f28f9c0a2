// Preloaded into a worker, it counts allocations and clock reads, and prints both as the worker ends.

#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <ctime>

extern "C" void* __libc_malloc(std::size_t bytes);  // NOLINT(readability-identifier-naming)

namespace {

std::atomic<long> allocations;
std::atomic<long> clock_reads;

[[gnu::destructor]] void print_counts() {
  std::fprintf(stderr, "allocations %ld clock_reads %ld\n", allocations.load(), clock_reads.load());
}

}  // namespace

extern "C" void* malloc(std::size_t bytes) {
  ++allocations;
  return __libc_malloc(bytes);
}

extern "C" int clock_gettime(clockid_t clock, timespec* time) {
  static const auto real = reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  if (clock == CLOCK_MONOTONIC) ++clock_reads;
  return real(clock, time);
}
