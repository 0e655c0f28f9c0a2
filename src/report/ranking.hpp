#pragma once

#include "results/summary.hpp"

// Trials arranged as every view shows them. All of it points into the Summary.

namespace mwbench {

/// The repeats of one variant under one set of settings.
struct Entry {
  std::vector<const Trial*> repeats;
  /// How many times slower than the best of its case. Only entries whose every repeat is ok compete.
  std::optional<double> factor;

  const Trial& first() const { return *repeats.front(); }
  Status worst_status() const;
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
};

/// One scenario.
struct Section {
  std::string scenario;
  std::string description;
  /// The listable settings in which its cases differ.
  std::vector<std::string> varying;
  std::vector<Case> cases;
};

std::vector<Section> rank(const Summary& summary);

/// The middle of values in rising order.
std::optional<double> median_of(const std::vector<double>& sorted);

}  // namespace mwbench
