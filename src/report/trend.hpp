#pragma once

#include "report/document.hpp"
#include "report/ranking.hpp"

namespace mwbench {

/// One variant under one set of settings in one run. With repeats, each figure is their median.
struct TrendPoint {
  /// Its place in `Trend::runs`.
  std::size_t run = 0;
  Status status = Status::ok;
  std::optional<double> p50;
  std::optional<double> p99;
  std::optional<double> received_per_s;
  std::optional<double> cpu_ns_per_message;
  ClockError clock_error;
  /// What to know before believing the figures, the status first.
  std::vector<std::string> remarks;
};

struct TrendLine {
  std::string label;
  std::string transport;
  /// Oldest first.
  std::vector<TrendPoint> points;
  bool zero_copy = false;

  std::string name() const { return variant_name(label, zero_copy); }
};

struct TrendCase {
  std::string title;
  bool echo = false;
  bool flood = false;
  std::vector<TrendLine> lines;
  /// Over all its lines and runs.
  ClockError clock_error;
};

/// One stream of one scenario.
struct TrendScenario {
  std::string name;
  std::vector<TrendCase> cases;
};

struct TrendRun {
  std::string started;
  /// How its hosts, conditions, versions and settings differ from those last seen.
  std::vector<std::string> changes;
};

/// The same trials over many runs.
struct Trend {
  /// Oldest first.
  std::vector<TrendRun> runs;
  std::vector<TrendScenario> scenarios;
  Summary latest;
};

/// Takes the folders in any order. Throws a UsageError for the first that cannot be read.
Trend read_trend(const std::vector<std::filesystem::path>& folders);

/// The latest run against those before it, what changed on the way, and its notices and conditions.
Document document_of(const Trend& trend);

}  // namespace mwbench
