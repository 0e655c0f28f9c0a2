#pragma once

#include "report/clock_error.hpp"

// Trials arranged as every view shows them. All of it points into the Summary.

namespace mwbench {

/// Its label, marked if no bytes travelled.
std::string variant_name(const std::string& label, bool zero_copy);
std::string variant_name(const Trial& trial);
bool is_zero_copy(const Trial& trial);
/// Whether other streams ran at the same time.
bool among_streams(const Trial& trial);

/// The repeats of one variant under one set of settings.
struct Entry {
  std::vector<const Trial*> repeats;
  /// How many times slower than the best of its case. Only entries whose every repeat is ok compete.
  std::optional<double> factor;

  const Trial& first() const { return *repeats.front(); }
  bool zero_copy() const;
  std::string name() const { return variant_name(first().label, zero_copy()); }
  Status worst_status() const;
  /// Whether any repeat is a whole trial.
  bool measured() const;
  /// Those whose figures are shown: a part of a trial is only for want of a whole one.
  std::vector<const Trial*> shown_repeats() const;
  bool lost_any() const;
  /// Whether a stream beside it ended early, and so loaded it less than was asked.
  bool load_ended_early() const;
  /// Whether this percentile is merely the largest sample.
  bool too_few_samples(const Metric& metric) const;
  ClockError clock_error(const Metric& metric = {"", "p50"}) const;
  /// One for each repeat that has the figure, in rising order.
  std::vector<double> values(const Metric& metric) const;
  std::optional<double> median(const Metric& metric) const;
  std::optional<double> cpu_ns_per_message() const;
  /// What it is ranked by: a flood's throughput, and otherwise the median latency or round trip.
  Metric ranked_by() const;
};

/// All variants under one set of settings, best first.
struct Case {
  std::vector<Entry> entries;

  const Fields& settings() const { return entries.front().first().settings; }
  ClockError clock_error() const;
};

/// One stream of one scenario. No view merges or ranks two of them.
struct Section {
  std::string scenario;
  std::string stream;
  /// Of the scenario.
  std::string description;
  /// The listable settings in which its cases differ.
  std::vector<std::string> varying;
  std::vector<Case> cases;
};

/// A scenario's streams follow each other, and those that ran by themselves come last.
std::vector<Section> rank(const Summary& summary);

std::optional<double> median_of(std::vector<double> values);

}  // namespace mwbench
