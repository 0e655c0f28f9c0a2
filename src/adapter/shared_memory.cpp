#include "mwbench/shared_memory.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "mwbench/errors.hpp"
#include "system/clock.hpp"

namespace mwbench {

Descriptor make_shared_memory(std::size_t bytes) {
  Descriptor memory(checked(memfd_create("mwbench", MFD_CLOEXEC), "make shared memory"));
  checked(ftruncate(memory.get(), static_cast<off_t>(bytes)), "size shared memory");
  return memory;
}

Mapping::Mapping(int descriptor, std::size_t offset, std::size_t bytes, Use use) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (use == Use::prefaulted ? MAP_POPULATE : 0),
           descriptor, static_cast<off_t>(offset));
  if (start == MAP_FAILED) fail_with_errno("map shared memory");
  start_ = {static_cast<std::byte*>(start), Unmap{bytes}};
}

void Mapping::Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

void Doorbell::sleep(Duration patience) {
  const auto limit = to_timespec(patience);
  syscall(SYS_futex, &sleeping_, FUTEX_WAIT, 1, &limit);
}

void Doorbell::wake() {
  sleeping_.store(0, std::memory_order_relaxed);
  syscall(SYS_futex, &sleeping_, FUTEX_WAKE, 1);
}

}  // namespace mwbench
