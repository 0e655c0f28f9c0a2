#pragma once

#include <map>

#include "runner/hosts.hpp"

namespace mwbench {

/// Compares launched hosts' clocks with this one's during a deployment, over their channels.
class HostClocks {
 public:
  explicit HostClocks(Hosts& hosts) : hosts_(hosts) {}

  /// Before and after the measuring.
  void read_closely(const std::vector<std::size_t>& hosts);
  /// Often during it. Now and then it takes a quick reading, which would show a change of drift.
  void keep_watch();

  /// Near enough to start on; zero before the first reading.
  Duration latest_offset(std::size_t host) const;

  /// Makes the fits, for times up to `until`.
  void settle(TimePoint until);
  /// The same object for hosts that share a clock.
  const ClockFit& fit_of(std::size_t host) const;
  /// Nothing for the clock of this host.
  std::optional<ClockRecord> record_of(std::size_t host) const;
  /// For a time from one host to the other. Nothing if they share a clock.
  std::optional<Duration> error_between(std::size_t one, std::size_t other) const;

 private:
  ClockReading best_of(std::size_t host, int exchanges);
  /// This host, for one that has not been read.
  std::size_t stand_in_for(std::size_t host) const {
    return stand_ins_.contains(host) ? stand_ins_.at(host) : 0;
  }
  std::size_t first_with_same_clock(std::size_t host, const ClockReading& reading) const;

  Hosts& hosts_;
  /// The host whose readings stand for each.
  std::map<std::size_t, std::size_t> stand_ins_;
  std::map<std::size_t, std::vector<ClockReading>> readings_;
  std::map<std::size_t, ClockFit> fits_{{0, {}}};
  TimePoint next_watch_;
};

}  // namespace mwbench
