#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mwbench/adapter.hpp"
#include "system/fields.hpp"
#include "system/scheduling.hpp"

namespace mwbench {

inline constexpr std::uint64_t smallest_size = 8;
inline constexpr std::uint64_t largest_size = 256 << 20;
inline constexpr std::uint64_t most_processes = 1024;
/// From a publisher to a subscriber, in one stream.
inline constexpr std::uint64_t most_paths = 4096;
/// A message's place in its trial fits 32 bits.
inline constexpr std::uint64_t most_messages = 4'000'000'000;

enum class Pattern { one_way, echo };
enum class ReceiveMode { event, spin, poll };

/// How the messages of a paced stream are spread over time.
struct Arrivals {
  bool poisson = false;
  /// So many fall due at the same instant.
  std::uint64_t burst = 1;
};

/// A number of messages or a time; at most one is set.
struct Extent {
  std::optional<std::uint64_t> count;
  std::optional<Duration> duration;
};

/// An empty list leaves the choice to mwbench.
struct CpuChoice {
  bool pinned = true;
  Cpus pool;
  Cpus publisher;
  Cpus subscriber;
  Cpus broker;
};

/// The settings of one trial. Their defaults are in the table.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the table.
struct Settings {
  Pattern pattern{};
  std::uint64_t size = 0;
  /// Nothing for no pause.
  std::optional<double> rate;
  Arrivals arrivals;
  Extent length;
  /// Empty until the plan works the default out.
  Extent warmup;
  std::size_t subscribers = 1;
  std::size_t pairs = 1;
  std::size_t publishers = 1;
  std::optional<std::uint64_t> watermark;
  bool ramp = false;
  Delivery delivery{};
  ReceiveMode receive{};
  Duration poll_period{};
  std::optional<int> priority;
  CpuChoice cpus;
  bool hold_idle = true;
  Duration timeout{};
  std::optional<std::uint64_t> max_backlog;
  std::optional<Duration> max_time;
  bool verify = false;
  /// Set by the plan: how many streams run at once, and whether this is one of several, run by itself.
  std::size_t streams = 1;
  bool alone = false;

  bool echo() const { return pattern == Pattern::echo; }
  bool flood() const { return !echo() && !rate; }
  std::size_t processes() const { return pairs * (publishers + subscribers); }
  /// Publishers over all pairs.
  std::size_t sources() const { return pairs * publishers; }
  /// Messages per publisher, where that is known beforehand.
  std::optional<std::uint64_t> count_of(const Extent& extent) const;
  /// Likewise the time.
  std::optional<Duration> time_of(const Extent& extent) const;
};

/// One value of a setting, ready to be put in place.
using Assignment = std::function<void(Settings&)>;

/// One row of the table that drives scenario keys, flags, help, the schema and results.
struct SettingSpec {
  enum class Shape { single, list, flag };

  std::string name;
  Shape shape;
  std::string help;
  /// Empty if the setting is required or `help` explains its default.
  std::string fallback;
  /// One assignment for each value. Throws a UsageError.
  std::function<std::vector<Assignment>(std::string_view)> parse;
  /// Writes its fields in a trial's `settings`.
  void (*save)(const Settings&, Fields&);
  /// Each stream can have its own.
  bool per_stream = false;

  /// Such as "--cpu-idle".
  std::string flag() const;
};

const std::vector<SettingSpec>& setting_table();

Fields to_fields(const Settings& settings);

std::string to_text(Delivery delivery);

}  // namespace mwbench
