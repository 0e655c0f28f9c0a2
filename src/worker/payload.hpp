#pragma once

#include <cstring>
#include <vector>

#include "mwbench/transport.hpp"

namespace mwbench {

enum class Phase : std::uint64_t { opening_probe, warmup, measured, closing_probe };

/// The first eight bytes of every message, and all that it tells.
struct Identity {
  std::uint64_t seq : 40;
  /// Tells a topic's publishers apart, and this run from others on a topic that the user named.
  std::uint64_t tag : 12;
  std::uint64_t step : 10;
  Phase phase : 2;
};
static_assert(sizeof(Identity) == 8);
inline constexpr std::uint64_t tag_count = 1 << 12;

/// Makes and checks messages: an identity, seeded random bytes, and a tail that repeats the identity
/// in disguise, so that a message cut short or pieced together from two is noticed.
class Payload {
 public:
  /// Holds `bytes` of the pattern: the largest size to send or verify, or else 0.
  Payload(std::uint64_t seed, std::size_t bytes);

  /// Valid until the next call.
  Bytes compose(Identity identity, std::size_t size) {
    if (size != size_) resize(size);
    std::memcpy(message_.data(), &identity, word);
    const auto tail = tail_for(message_.data());
    if (size >= 2 * word) {
      std::memcpy(message_.data() + size - word, &tail, word);
    } else {
      // The spare bytes after a short message take the rest.
      std::memcpy(message_.data() + word, &tail, word);
    }
    return {message_.data(), size};
  }

  /// `message` has at least eight bytes.
  static Identity identity_of(Bytes message) {
    Identity identity{};
    std::memcpy(&identity, message.data(), word);
    return identity;
  }

  /// Checks the length and both ends, and with `every_byte` all between.
  bool intact(Bytes message, std::size_t size, bool every_byte) const {
    if (message.size() != size) return false;
    const auto tail = tail_for(message.data());
    if (size < 2 * word) return std::memcmp(message.data() + word, &tail, size - word) == 0;
    return std::memcmp(message.data() + size - word, &tail, word) == 0 &&
           (!every_byte || std::memcmp(message.data() + word, message_.data() + word, size - 2 * word) == 0);
  }

 private:
  static constexpr std::size_t word = sizeof(Identity);

  std::uint64_t tail_for(const std::byte* head) const {
    std::uint64_t identity = 0;
    std::memcpy(&identity, head, word);
    return identity ^ seed_;
  }
  void resize(std::size_t size);
  void fill(std::size_t from, std::size_t to);

  std::uint64_t seed_;
  std::vector<std::byte> message_;
  std::size_t size_ = 0;
};

}  // namespace mwbench
