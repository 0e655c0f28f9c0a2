#include "report/trend.hpp"

#include <fmt/format.h>

#include <set>

#include "report/hosts.hpp"
#include "report/run_document.hpp"
#include "report/wording.hpp"
#include "system/parallel.hpp"

namespace mwbench {
namespace {

/// The latest run is set beside the median of so many.
constexpr std::size_t earlier_runs = 7;

/// Whatever could explain a step in the trend, by a name to show.
using Facts = std::map<std::string, std::set<std::string>>;

/// The little that a trend needs of a run, so that years of them fit in memory.
struct RunDigest {
  std::filesystem::path folder;
  std::string started;
  Facts facts;
  std::vector<TrendScenario> scenarios;
};

Facts facts_of(const Summary& summary) {
  Facts facts;
  for (const char* name : {"host", "cpu", "cpu_count", "os", "kernel", "governor", "mwbench"}) {
    facts[name] = {text_in(summary.environment, name)};
  }
  for (auto& conditions : describe_conditions(summary)) facts["conditions"].insert(std::move(conditions));
  auto& all_hosts = facts["hosts"];
  for (const auto& trial : summary.trials) {
    for (const auto& [part, version] : trial.versions) facts[trial.label + " " + part].insert(version);
    if (trial.repeat != 1) continue;
    const auto hosts = host_names(trial);
    all_hosts.insert(hosts.begin(), hosts.end());
    for (std::size_t i = 0; i < hosts.size(); ++i) {
      const auto& host = trial.hosts[i];
      if (host.launched) facts[hosts[i]].insert(describe_machine(host.environment));
      facts[hosts[i] + " address"].insert(host.address.value_or(""));
    }
    for (const auto& [name, value] : trial.options) facts[trial.label + " option " + name].insert(value);
    for (const char* name : {"count", "duration_s", "warmup", "warmup_s", "ramp", "verify"}) {
      facts[stream_title(trial.scenario, trial.stream) + " " + name].insert(text_in(trial.settings, name));
    }
    // Each stream is a condition of the others.
    if (among_streams(trial)) {
      facts[trial.scenario + " streams"].insert(
          fmt::format("{} ({})", trial.stream, describe_case(trial.settings)));
    }
  }
  return facts;
}

/// Runs share a line only where this is equal.
std::string title_of(const Trial& trial) {
  auto title = fmt::format("{}, {}", trial.echo() ? "round trip" : "one-way", describe_case(trial.settings));
  if (const auto receive = text_in(trial.settings, "receive"); receive != "event") title += ", " + receive;
  if (text_in(trial.settings, "delivery") != "reliable") title += ", best-effort";
  return title;
}

TrendLine line_of(const Entry& entry) {
  TrendPoint point{.status = entry.worst_status()};
  if (point.status != Status::ok) point.remarks.push_back(to_text(point.status));
  // The figures of a trial that was cut short would read as a step in the trend.
  if (entry.measured()) {
    point.p50 = entry.median({"", "p50"});
    point.p99 = entry.median({"", "p99"});
    point.received_per_s = entry.median({"throughput", "received_per_s"});
    point.cpu_ns_per_message = entry.cpu_ns_per_message();
    point.clock_error = entry.clock_error();
    if (entry.lost_any() && point.status != Status::lossy) point.remarks.emplace_back("lost messages");
    if (entry.load_ended_early()) point.remarks.emplace_back("other streams ended early");
    if (entry.too_few_samples({"", "p99"})) point.remarks.emplace_back("too few samples for p99");
  }
  return {entry.first().label, entry.first().transport, {point}, entry.zero_copy()};
}

RunDigest read_digest(const std::filesystem::path& folder) {
  const auto summary = read_summary(folder);
  RunDigest digest{folder, summary.started, facts_of(summary)};
  for (const auto& section : rank(summary)) {
    auto& cases =
        digest.scenarios.emplace_back(TrendScenario{stream_title(section.scenario, section.stream)}).cases;
    for (const auto& one_case : section.cases) {
      const auto& trial = one_case.entries.front().first();
      auto& lines = cases.emplace_back(TrendCase{title_of(trial), trial.echo(), trial.flood()}).lines;
      for (const auto& entry : one_case.entries) lines.push_back(line_of(entry));
    }
  }
  return digest;
}

/// The item with this `key`, or else a new copy of `blank`.
template <typename Item>
Item& place_of(std::vector<Item>& items, std::string Item::* key, Item blank) {
  const auto found = std::ranges::find(items, blank.*key, key);
  return found == items.end() ? items.emplace_back(std::move(blank)) : *found;
}

void add_points(Trend& trend, const RunDigest& digest, std::size_t run) {
  for (const auto& scenario : digest.scenarios) {
    auto& cases = place_of(trend.scenarios, &TrendScenario::name, {scenario.name}).cases;
    for (const auto& fresh : scenario.cases) {
      auto& known = place_of(cases, &TrendCase::title, {fresh.title, fresh.echo, fresh.flood});
      for (const auto& fresh_line : fresh.lines) {
        auto& line = place_of(known.lines, &TrendLine::label, {fresh_line.label, fresh_line.transport});
        line.points.emplace_back(fresh_line.points.front()).run = run;
        line.zero_copy |= fresh_line.zero_copy;
        known.clock_error.add(line.points.back().clock_error);
      }
    }
  }
}

std::vector<std::string> note_changes(Facts& known, const Facts& facts) {
  const auto text = [](const std::set<std::string>& values) {
    const auto joined = fmt::format("{}", fmt::join(values, "; "));
    return joined.empty() ? "none" : joined;
  };
  std::vector<std::string> changes;
  for (const auto& [name, values] : facts) {
    auto& before = known.try_emplace(name, values).first->second;
    if (before == values) continue;
    changes.push_back(fmt::format("{}: {} → {}", name, text(before), text(values)));
    before = values;
  }
  return changes;
}

/// The cells for one figure: its latest value, the median of the runs just before, and the change.
void add_figure(std::vector<std::string>& cells, const TrendLine& line, const Metric& metric,
                std::optional<double> TrendPoint::* figure) {
  std::vector<double> earlier;
  for (auto point = line.points.rbegin() + 1; point != line.points.rend(); ++point) {
    if (earlier.size() < earlier_runs && (*point).*figure) earlier.push_back(*((*point).*figure));
  }
  const auto latest = line.points.back().*figure;
  const auto before = median_of(earlier);
  cells.insert(cells.end(),
               {figure_text(metric, latest), figure_text(metric, before),
                latest && before > 0 ? fmt::format("{:+.1f}%", 100 * (*latest / *before - 1)) : "-"});
}

TextTable table_of_latest(const Trend& trend, const TrendScenario& scenario) {
  TextTable table{{{"case"}, {"transport"}, {"runs", true}}};
  for (const char* title : {"throughput", "p50", "p99"}) {
    table.columns.insert(table.columns.end(), {{title, true}, {"before", true}, {"change", true}});
  }
  table.columns.insert(table.columns.end(), {{"clock error", true}, {"status"}});
  for (const auto& one_case : scenario.cases) {
    for (const auto& line : one_case.lines) {
      auto& row = table.rows.emplace_back();
      auto& cells = row.cells;
      cells = {one_case.title, line.name(), std::to_string(line.points.size())};
      // A flood has its throughput in place of p50, and the columns of the other stay empty.
      if (one_case.flood)
        add_figure(cells, line, {"throughput", "received_per_s"}, &TrendPoint::received_per_s);
      cells.resize(cells.size() + 3);
      if (!one_case.flood) add_figure(cells, line, {"", "p50"}, &TrendPoint::p50);
      add_figure(cells, line, {"", "p99"}, &TrendPoint::p99);
      const auto& last = line.points.back();
      cells.push_back(last.clock_error.text());
      const bool current = last.run + 1 == trend.runs.size();
      auto remarks = last.remarks;
      if (!current) remarks.push_back("last run " + start_text(trend.runs[last.run].started));
      cells.push_back(fmt::format("{}", fmt::join(remarks, ", ")));
      row.tone = current ? tone_of(last.status) : Tone::faint;
    }
  }
  return table;
}

}  // namespace

Trend read_trend(const std::vector<std::filesystem::path>& folders) {
  std::vector<RunDigest> digests(folders.size());
  in_parallel(folders.size(), [&](std::size_t i) { digests[i] = read_digest(folders[i]); });
  std::ranges::sort(digests, {}, [](const RunDigest& run) { return std::tie(run.started, run.folder); });

  Trend trend{.latest = read_summary(digests.back().folder)};
  Facts known;
  for (const auto& digest : digests) {
    add_points(trend, digest, trend.runs.size());
    trend.runs.push_back({digest.started, note_changes(known, digest.facts)});
  }
  return trend;
}

Document document_of(const Trend& trend) {
  constexpr std::size_t changes_shown = 10;
  Document document{"mwbench trend", fmt::format("{} runs, from {} to {} UTC", trend.runs.size(),
                                                 start_text(trend.runs.front().started),
                                                 start_text(trend.runs.back().started))};
  document.paragraph(
      fmt::format("Each figure is the latest run's, and \"before\" the median of up to {} runs "
                  "before it. To tell a change from noise, use mwbench compare.",
                  earlier_runs),
      Tone::faint);
  for (const auto& scenario : trend.scenarios) {
    document.heading(scenario.name);
    document.table(table_of_latest(trend, scenario));
  }

  TextTable recent{{{"run"}, {"change"}}};
  TextTable older = recent;
  for (auto run = trend.runs.rbegin(); run != trend.runs.rend(); ++run) {
    for (const auto& change : run->changes) {
      (recent.rows.size() < changes_shown ? recent : older)
          .rows.push_back({{start_text(run->started), change}});
    }
  }
  if (!recent.rows.empty()) document.heading("What changed");
  document.table(std::move(recent));
  document.table(std::move(older), "Earlier changes");
  add_notices_and_conditions(document, trend.latest, " of the latest run");
  return document;
}

}  // namespace mwbench
