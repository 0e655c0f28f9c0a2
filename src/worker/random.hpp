#pragma once

#include <cmath>
#include <cstdint>

namespace mwbench {

/// SplitMix64: the `index`-th of a sequence of random words, without making those before it.
inline std::uint64_t random_word(std::uint64_t seed, std::uint64_t index) {
  auto word = seed + (index + 1) * 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// Likewise a number from 0 up to, but not including, 1.
inline double random_share(std::uint64_t seed, std::uint64_t index) {
  return std::ldexp(static_cast<double>(random_word(seed, index) >> 11), -53);
}

}  // namespace mwbench
