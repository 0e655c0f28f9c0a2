#pragma once

#include <malloc.h>

namespace mwbench {

inline constexpr int malloc_mmap_threshold = 32 << 20;
inline constexpr int malloc_trim_threshold = 256 << 20;

/// Most libraries allocate for every message. By default glibc returns large blocks to the kernel when
/// they are freed, so each large message faults its pages in anew. Every tuned worker calls this.
inline void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, malloc_mmap_threshold);
  mallopt(M_TRIM_THRESHOLD, malloc_trim_threshold);
}

}  // namespace mwbench
