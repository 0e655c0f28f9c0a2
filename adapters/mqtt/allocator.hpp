#pragma once

namespace mwbench {

// Paho and Mosquitto allocate for every message. By default glibc returns large blocks to the kernel
// when they are freed, so each large message faults its pages in anew. `preset=tuned` keeps them.
inline constexpr int malloc_mmap_threshold = 32 << 20;
inline constexpr int malloc_trim_threshold = 256 << 20;

}  // namespace mwbench
