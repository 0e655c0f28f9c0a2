#include "worker/payload.hpp"

#include <algorithm>

#include "worker/random.hpp"

namespace mwbench {

Payload::Payload(std::uint64_t seed, std::size_t bytes) : seed_(seed), message_(bytes + 2 * word) {
  fill(0, bytes);
}

void Payload::resize(std::size_t size) {
  // Restores the pattern where the last size had its tail.
  if (size_ != 0) fill(size_ - word, std::max(size_, 2 * word));
  size_ = size;
}

void Payload::fill(std::size_t from, std::size_t to) {
  for (auto index = from / word; index * word < to; ++index) {
    const auto random = random_word(seed_, index);
    std::memcpy(message_.data() + index * word, &random, word);
  }
}

}  // namespace mwbench
