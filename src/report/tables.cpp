#include "report/tables.hpp"

#include <fmt/format.h>

#include <set>

#include "report/wording.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

const std::array<Metric, 3> shown_percentiles{{{"", "p50"}, {"", "p99"}, {"", "p99_9"}}};

std::string factor_text(double factor) {
  return fmt::format("{:.{}f}×", factor, factor < 9.995 ? 2 : factor < 99.95 ? 1 : 0);
}

std::string loss_text(const Entry& entry) {
  std::uint64_t lost = 0;
  std::uint64_t expected = 0;
  for (const auto* trial : entry.repeats) {
    lost += trial->figures.messages.lost;
    expected += trial->figures.messages.expected;
  }
  if (lost == 0) return expected == 0 ? "-" : "0";
  return fmt::format("{} ({:.3g}%)", lost, 100.0 * static_cast<double>(lost) / static_cast<double>(expected));
}

std::string spread_text(const Entry& entry) {
  const auto values = entry.values(entry.ranked_by());
  if (values.size() < 2 || median_of(values) <= 0) return "";
  return fmt::format("±{:.1f}%", 50 * (values.back() - values.front()) / *median_of(values));
}

TextTable::Row row_of(const Entry& entry, bool contested) {
  TextTable::Row row{{entry.name()}};
  auto& cells = row.cells;
  for (const auto& metric : shown_percentiles) cells.push_back(percentile_text(entry, metric));
  const auto maxima = entry.values({"", "max"});
  cells.push_back(figure_text({}, maxima.empty() ? std::nullopt : std::optional(maxima.back())));
  cells.push_back(entry.clock_error().text());
  for (const Metric& metric : {Metric{"", "jitter"}, Metric{"throughput", "received_per_s"}}) {
    cells.push_back(figure_text(metric, entry.median(metric)));
  }
  const auto status = entry.worst_status();
  // Streams share their processes, so none has a CPU time of its own.
  const auto cpu = among_streams(entry.first()) ? "" : figure_text({}, entry.cpu_ns_per_message());
  cells.insert(cells.end(), {loss_text(entry), cpu, spread_text(entry),
                             contested && entry.factor ? factor_text(*entry.factor) : "",
                             status == Status::ok ? "" : to_text(status)});
  row.tone = contested && entry.factor == 1 ? Tone::good : tone_of(status);
  return row;
}

bool contested(const Case& one_case) { return one_case.entries.size() > 1 && one_case.entries[1].factor; }

/// Whether the repeats of the two do not show one to be ahead.
bool ranges_overlap(const Entry& best, const Entry& second) {
  const auto ours = best.values(best.ranked_by());
  const auto theirs = second.values(second.ranked_by());
  return ours.back() >= theirs.front() && theirs.back() >= ours.front();
}

bool within_clock_error(const Entry& best, const Entry& second) {
  const auto metric = best.ranked_by();
  const double error =
      best.clock_error(metric).bound_ns.value_or(0) + second.clock_error(metric).bound_ns.value_or(0);
  return error > 0 && *second.median(metric) - *best.median(metric) <= error;
}

std::string repeats_text(const Section& section) {
  std::set<std::size_t> counts;
  for (const auto& one_case : section.cases) {
    for (const auto& entry : one_case.entries) counts.insert(entry.repeats.size());
  }
  const auto most = *counts.rbegin();
  return most == 1 ? "" : fmt::format("median of {}{} repeats", counts.size() > 1 ? "up to " : "", most);
}

}  // namespace

std::string percentile_text(const Entry& entry, const Metric& metric) {
  return (entry.too_few_samples(metric) ? "~" : "") + figure_text(metric, entry.median(metric));
}

TextTable table_by_case(const Section& section) {
  TextTable table;
  for (const auto& name : section.varying) table.columns.push_back({name, true});
  table.columns.push_back({"transport"});
  return table;
}

void add_case_row(TextTable& table, const Section& section, const Case& one_case, TextTable::Row row) {
  auto place = row.cells.begin();
  for (const auto& name : section.varying)
    place = row.cells.insert(place, setting_text(one_case.settings(), name)) + 1;
  table.rows.push_back(std::move(row));
}

std::string describe_section(const Section& section) {
  const auto& trial = section.cases.front().entries.front().first();
  const auto unpaced = std::ranges::count_if(
      section.cases, [](const Case& one) { return !number_in(one.settings(), "rate"); });
  std::vector<std::string> parts{trial.echo() ? "round trip" : "one-way latency",
                                 describe_case(trial.settings, section.varying)};
  if (unpaced > 0) {
    parts.push_back(fmt::format("closed-loop{}{}", trial.echo() ? "" : " and ranked by throughput",
                                unpaced < std::ssize(section.cases) ? " at rate max" : ""));
  }
  if (const auto receive = text_in(trial.settings, "receive"); receive != "event") parts.push_back(receive);
  if (text_in(trial.settings, "delivery") != "reliable") parts.emplace_back("best-effort");
  parts.push_back(repeats_text(section));
  std::erase(parts, "");
  return fmt::format("{}: {}", stream_title(section.scenario, section.stream), fmt::join(parts, ", "));
}

TextTable table_of(const Section& section) {
  auto table = table_by_case(section);
  for (const char* title : {"p50", "p99", "p99.9", "max", "clock error", "jitter", "throughput", "lost",
                            "CPU/msg", "spread", "vs best"}) {
    table.columns.push_back({title, true});
  }
  table.columns.push_back({"status"});
  for (const auto& one_case : section.cases) {
    for (const auto& entry : one_case.entries) {
      add_case_row(table, section, one_case, row_of(entry, contested(one_case)));
    }
  }
  return table;
}

std::string describe_winner(const Section& section) {
  struct Wins {
    std::vector<double> leads;
    std::string runner_up;
    bool close = false;
    bool within_clock_error = false;
    bool lost = false;
    bool load_ended_early = false;
  };
  std::map<std::string, Wins> winners;
  const auto contests = std::ranges::count_if(section.cases, contested);
  for (const auto& one_case : section.cases) {
    if (!contested(one_case)) continue;
    const auto& second = one_case.entries[1];
    auto& wins = winners[one_case.entries[0].name()];
    wins.runner_up = wins.leads.empty() || wins.runner_up == second.name() ? second.name() : "the next";
    wins.leads.push_back(*second.factor);
    wins.close |= ranges_overlap(one_case.entries[0], second);
    wins.within_clock_error |= within_clock_error(one_case.entries[0], second);
    wins.lost |= one_case.entries[0].lost_any();
    wins.load_ended_early |= one_case.entries[0].load_ended_early();
  }
  std::vector<std::string> sentences;
  for (const auto& [label, wins] : winners) {
    const auto least = factor_text(std::ranges::min(wins.leads));
    const auto most = factor_text(std::ranges::max(wins.leads));
    sentences.push_back(
        fmt::format("{} is fastest{}: {} as fast as {}{}{}{}{}.", label,
                    contests == 1 ? "" : fmt::format(" in {} of {} cases", wins.leads.size(), contests),
                    least == most ? least : fmt::format("{} to {}", least, most), wins.runner_up,
                    wins.close ? ", though their repeats overlap" : "",
                    wins.within_clock_error ? ", which is within the clock error" : "",
                    wins.lost ? ", but it lost messages" : "",
                    wins.load_ended_early ? "; its other streams ended early" : ""));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::vector<std::string> table_footnotes(const std::vector<Section>& sections) {
  std::set<std::string> flags_to_raise;
  bool zero_copy = false;
  ClockError error;
  for (const auto& section : sections) {
    for (const auto& one_case : section.cases) {
      error.add(one_case.clock_error());
      for (const auto& entry : one_case.entries) {
        if (entry.too_few_samples(shown_percentiles.back()))
          flags_to_raise.insert(length_flag(entry.first()));
        zero_copy |= entry.zero_copy();
      }
    }
  }
  std::vector<std::string> notes;
  if (!flags_to_raise.empty()) {
    notes.push_back(fmt::format("~ too few samples for this percentile, so it is only the largest; raise {}",
                                fmt::join(flags_to_raise, " or ")));
  }
  if (zero_copy) {
    notes.emplace_back("zero-copy: subscribers read the memory that the publisher wrote, so no bytes travel");
  }
  if (error.bound_ns) {
    notes.emplace_back(
        "clock error: each one-way time can be wrong by this much; too wide is over a tenth of p50");
  }
  return notes;
}

TextTable capacity_table(const Summary& summary) {
  TextTable table{{{"scenario"},
                   {"case"},
                   {"transport"},
                   {"highest held", true},
                   {"times", true},
                   {"lowest failed", true},
                   {"clock error", true},
                   {"limit"},
                   {"why"}}};
  const auto rate_text = [](std::optional<double> rate) { return rate ? format_amount(*rate) + "/s" : "-"; };
  for (const auto& found : summary.capacity) {
    const bool none = !found.highest_held && found.lowest_failed && found.limited_by != "error" &&
                      found.limited_by != "interrupt";
    Entry searched;
    for (const auto& trial : summary.trials) {
      if (trial.scenario == found.scenario && trial.label == found.label &&
          describe_case(trial.settings, {"rate"}) == describe_case(found.settings)) {
        searched.repeats.push_back(&trial);
      }
    }
    table.rows.push_back(
        {{found.scenario, describe_case(found.settings), variant_name(found.label, searched.zero_copy()),
          none ? "no rate" : rate_text(found.highest_held),
          found.highest_held ? std::to_string(found.confirmations) : "", rate_text(found.lowest_failed),
          searched.clock_error().text(), found.limited_by, found.reason},
         none                               ? Tone::bad
         : found.limited_by == "middleware" ? Tone::plain
                                            : Tone::warning});
  }
  return table;
}

}  // namespace mwbench
