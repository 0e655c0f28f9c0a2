#pragma once

#include <compare>

#include "scenario/settings.hpp"

namespace mwbench {

/// One worker's place in a deployment. It carries every stream that has such a place.
struct Seat {
  std::size_t pair = 0;
  bool subscribes = false;
  /// Among the pair's publishers, or its subscribers.
  std::size_t index = 0;

  auto operator<=>(const Seat&) const = default;

  bool carries(const Settings& stream) const {
    return pair < stream.pairs && index < (subscribes ? stream.subscribers : stream.publishers);
  }
  /// A publisher's number in a stream, counted over all pairs.
  std::size_t source_in(const Settings& stream) const { return pair * stream.publishers + index; }
  const char* role() const { return subscribes ? "subscriber" : "publisher"; }
};

/// The workers of a deployment, in order: for each pair its publishers, then its subscribers.
using Seats = std::vector<Seat>;

inline Seats seats_of(const Settings& stream) {
  Seats seats;
  for (std::size_t pair = 0; pair < stream.pairs; ++pair) {
    for (const bool subscribes : {false, true}) {
      for (Seat seat{pair, subscribes}; seat.carries(stream); ++seat.index) seats.push_back(seat);
    }
  }
  return seats;
}

/// The reverse of Seat::source_in.
inline Seat source_seat(const Settings& stream, std::size_t source) {
  return {source / stream.publishers, false, source % stream.publishers};
}

}  // namespace mwbench
