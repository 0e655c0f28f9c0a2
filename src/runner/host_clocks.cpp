#include "runner/host_clocks.hpp"

namespace mwbench {
namespace {

constexpr int close_exchanges = 200;
constexpr int quick_exchanges = 4;
/// Over a slow link, fewer exchanges have to do.
constexpr Duration longest_reading = 250ms;
constexpr Duration watch_period = 2s;

}  // namespace

// The quickest exchange leaves the least room for error.
ClockReading HostClocks::best_of(std::size_t host, int exchanges) {
  const auto exchange = [&] {
    const auto asked = Clock::now();
    const auto answer = hosts_[host].ask(ReadClock{});
    return ClockReading(asked, answer, Clock::now());
  };
  auto best = exchange();
  for (const auto end = Clock::now() + longest_reading; --exchanges > 0 && Clock::now() < end;) {
    best = std::ranges::min(best, exchange(), {}, &ClockReading::error);
  }
  return best;
}

// Copies of one virtual machine have the same ids, so the readings must agree as well.
std::size_t HostClocks::first_with_same_clock(std::size_t host, const ClockReading& reading) const {
  const auto& id = hosts_.facts(host).clock_id;
  if (id.empty()) return host;
  if (id == hosts_.facts(0).clock_id && std::chrono::abs(reading.offset) <= reading.error) return 0;
  for (const auto& [other, readings] : readings_) {
    if (id == hosts_.facts(other).clock_id && could_be_one_clock(reading, readings.back())) return other;
  }
  return host;
}

void HostClocks::read_closely(const std::vector<std::size_t>& hosts) {
  for (const auto host : hosts) {
    if (host == 0 || (stand_ins_.contains(host) && stand_ins_[host] != host)) continue;
    const auto reading = best_of(host, close_exchanges);
    if (!stand_ins_.contains(host)) stand_ins_[host] = first_with_same_clock(host, reading);
    if (stand_ins_[host] == host) readings_[host].push_back(reading);
  }
  next_watch_ = Clock::now() + watch_period;
}

void HostClocks::keep_watch() {
  if (Clock::now() < next_watch_) return;
  for (auto& [host, readings] : readings_) readings.push_back(best_of(host, quick_exchanges));
  next_watch_ = Clock::now() + watch_period;
}

Duration HostClocks::latest_offset(std::size_t host) const {
  const auto found = readings_.find(stand_in_for(host));
  if (found == readings_.end()) return 0ns;
  // A quick reading beside busy workers can be far off.
  const auto& readings = found->second;
  const auto usable = [&](const ClockReading& reading) {
    return reading.error <= 4 * readings.front().error;
  };
  return std::find_if(readings.rbegin(), readings.rend(), usable)->offset;
}

void HostClocks::settle(TimePoint until) {
  for (const auto& [host, readings] : readings_) fits_[host] = fit_clock(readings, until);
}

const ClockFit& HostClocks::fit_of(std::size_t host) const { return fits_.at(stand_in_for(host)); }

std::optional<ClockRecord> HostClocks::record_of(std::size_t host) const {
  const auto& fit = fit_of(host);
  if (&fit == &fit_of(0)) return std::nullopt;
  return ClockRecord{fit.offset.count(), fit.error.count(), fit.drift * 1e6};
}

std::optional<Duration> HostClocks::error_between(std::size_t one, std::size_t other) const {
  if (&fit_of(one) == &fit_of(other)) return std::nullopt;
  return fit_of(one).error + fit_of(other).error;
}

}  // namespace mwbench
