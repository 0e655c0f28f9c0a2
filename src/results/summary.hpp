#pragma once

#include <filesystem>
#include <memory>

#include "analysis/budget_check.hpp"
#include "results/capacity.hpp"

// What summary.json holds. Members are named as its keys.

namespace mwbench {

inline constexpr int result_format = 1;

/// A trial has the first that applies.
enum class Status { skipped, interrupted, failed, lossy, overloaded, ok };

std::string to_text(Status status);

struct Notice {
  std::string code;
  std::string message;
  std::string remedy;

  bool operator==(const Notice&) const = default;
};

/// One worker, or all processes of the private broker. The scheduling is read back from the kernel.
struct ProcessRecord {
  std::string role;
  std::optional<std::size_t> pair;
  std::optional<std::size_t> subscriber;
  std::string policy;
  int priority = 0;
  Cpus cpus;
  /// During this trial. It includes `pacing_cpu_s`, which a publisher spent spinning up to due times.
  std::optional<double> cpu_s;
  std::optional<double> pacing_cpu_s;
  // These cover all steps of a ramp.
  std::optional<std::int64_t> max_rss_bytes;
  std::optional<std::int64_t> involuntary_switches;
  std::optional<std::int64_t> minor_faults;
  std::optional<std::int64_t> major_faults;
  std::optional<std::int64_t> udp_drops;
  /// Which of its topic's publishers it is.
  std::optional<std::size_t> publisher;
  /// Its place in the trial's `hosts`.
  std::optional<std::size_t> host;
};

/// How a host's clock ran against that of the host where mwbench was started.
struct ClockRecord {
  /// At the start of the trial. The true offset lies within `error_ns` of the corrected one throughout.
  std::int64_t offset_ns = 0;
  std::int64_t error_ns = 0;
  double drift_ppm = 0;
};

/// A host that had processes in a trial with launchers.
struct HostRecord {
  std::vector<std::string> roles;
  /// False for the host where mwbench was started.
  bool launched = false;
  std::optional<std::string> address;
  /// The keys of a summary's `environment`.
  Fields environment;
  /// Nothing if it shares the clock.
  std::optional<ClockRecord> clock;
};

struct Sketch;

struct Trial {
  std::string scenario;
  std::string stream = "main";
  std::string transport;
  std::string label;
  std::size_t repeat = 1;
  /// As asked.
  Fields settings;
  Properties options;
  /// What was in force: priority, pinned, cpu_idle, memory_locked, guarantee, crosses_threads and zero_copy.
  Fields conditions;
  /// The middleware's settings in force; a private broker's begin with "broker.".
  Properties effective;
  /// Of "library" and "broker", where there is one.
  Properties versions;
  Status status = Status::ok;
  std::vector<Notice> notices;
  /// Saved as keys of the trial itself.
  Figures figures;
  std::vector<BudgetCheck> budget;
  std::vector<ProcessRecord> processes;
  /// Empty without launchers.
  std::vector<HostRecord> hosts;
  /// One-way times can be wrong by this much either way. Nothing where the workers share a clock.
  std::optional<std::int64_t> clock_error_ns;
  /// The time over which `cpu_s` was taken.
  std::optional<double> elapsed_s;
  std::optional<double> steal_s;
  /// Relative to the result folder.
  std::optional<std::string> samples;
  /// Not saved: what report.html draws of the samples, kept so that a run need not read them back.
  std::shared_ptr<const Sketch> sketch;

  bool echo() const { return text_in(settings, "pattern") == "echo"; }
  bool paced() const { return number_in(settings, "rate").has_value(); }
  bool flood() const { return !echo() && !paced(); }
  /// Whether its figures describe a whole trial.
  bool measured() const { return status >= Status::lossy; }
  /// Whether the clocks could make a one-way time wrong by over a tenth.
  bool clock_blurs(double time_ns) const {
    return clock_error_ns && 10 * static_cast<double>(*clock_error_ns) > time_ns;
  }
  /// Round trips in an echo, and latency otherwise.
  const std::optional<Statistics>& headline() const { return echo() ? figures.rtt_ns : figures.latency_ns; }
  /// Of all processes, without pacing, for each message sent. Nothing where streams shared the processes.
  std::optional<double> cpu_ns_per_message() const;
};

struct Summary {
  /// UTC, such as "2027-01-31T23:59:59Z".
  std::string started;
  std::uint64_t seed = 0;
  /// More than `trials` holds if the run was cut short.
  std::size_t planned_trials = 0;
  /// Equal for two runs of the same trials, so that only the same plan resumes.
  std::string plan_digest;
  /// Saved with "versions": those of every library and broker, by label.
  Fields environment;
  /// By scenario name.
  Properties descriptions;
  /// Only from `mwbench capacity`.
  std::vector<Capacity> capacity;
  std::vector<Trial> trials;
};

/// The text of summary.json. `trial_cache` keeps each trial's text, so that saving after every
/// deployment does not format them all again.
std::string to_json_text(const Summary& summary, std::vector<std::string>& trial_cache);

/// Throws a UsageError that says why the text is not a summary that this release reads.
Summary parse_summary(std::string_view text);

/// Likewise, from a result folder or its summary.json.
Summary read_summary(const std::filesystem::path& folder);

}  // namespace mwbench
