#pragma once

#include <map>
#include <optional>

namespace mwbench {

/// Finds the highest rate at which trials hold, to within `precision`. It brackets, bisects, and then
/// repeats the best rate; if a repeat fails, the search goes on below it. Every rate is tried at most
/// `repeats` times, and counts as failed once it has failed once.
class RateSearch {
 public:
  struct Bounds {
    double lowest;
    double first;
    double highest;
  };
  static constexpr double precision = 0.03;

  RateSearch(Bounds bounds, std::size_t repeats) : bounds_(bounds), repeats_(repeats) {}

  /// Nothing once the search is over.
  std::optional<double> next() const;
  /// `delivered` is the rate that a failed trial did reach, which is a good guess at the limit.
  void report(double rate, bool held, std::optional<double> delivered = {});

  /// The highest that held, below every rate that failed.
  std::optional<double> highest_held() const;
  std::optional<double> lowest_failed() const { return lowest_failed_; }
  std::size_t times_held(double rate) const { return held_.contains(rate) ? held_.at(rate) : 0; }

 private:
  std::optional<double> explore() const;

  Bounds bounds_;
  std::size_t repeats_;
  std::map<double, std::size_t> held_;
  std::optional<double> lowest_failed_;
  std::optional<double> guess_;
};

}  // namespace mwbench
