#pragma once

#include "scenario/settings.hpp"
#include "worker/random.hpp"

namespace mwbench {

/// When each of the `count` messages of a paced step is due. All kinds of arrivals take the same time.
class Schedule {
 public:
  Schedule(TimePoint origin, double rate, Arrivals arrivals = {}, std::uint64_t count = 0,
           std::uint64_t seed = 0)
      : origin_(origin), period_ns_(1e9 / rate), arrivals_(arrivals), count_(count), seed_(seed) {}

  /// The due times in turn. None depends on the clock, so a stall moves nothing.
  TimePoint next() {
    const auto index = drawn_++;
    if (!arrivals_.poisson) return due(index);
    // Given their number, Poisson arrivals are uniform times in order. This is the least of those left.
    const auto left = static_cast<double>(count_ - index);
    periods_ -=
        (static_cast<double>(count_) - periods_) * std::expm1(std::log1p(-random_share(seed_, index)) / left);
    return after(periods_);
  }

  /// Not for Poisson arrivals. Computed from the index, so that rounding never accumulates.
  TimePoint due(std::uint64_t index) const {
    return end_of(arrivals_.burst == 1 ? index : index - index % arrivals_.burst);
  }

  /// The end of the time that so many messages stand for.
  TimePoint end_of(std::uint64_t messages) const { return after(static_cast<double>(messages)); }

 private:
  TimePoint after(double periods) const {
    return origin_ +
           std::chrono::round<Duration>(std::chrono::duration<double, std::nano>(periods * period_ns_));
  }

  TimePoint origin_;
  double period_ns_;
  Arrivals arrivals_;
  std::uint64_t count_;
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
  double periods_ = 0;
};

}  // namespace mwbench
