#include <fmt/format.h>

#include <cmath>

#include "report/wording.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

const std::array<Metric, 3> shown_percentiles{{{"", "p50"}, {"", "p99"}, {"", "p99_9"}}};

bool too_few_samples(const Entry& entry, const Metric& metric) {
  return std::ranges::any_of(entry.repeats, [&](const Trial* trial) {
    return trial->headline() && !metric.percentile()->supported_by(trial->headline()->count);
  });
}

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
  TextTable::Row row{{entry.first().label}};
  auto& cells = row.cells;
  for (const auto& metric : shown_percentiles) {
    cells.push_back((too_few_samples(entry, metric) ? "~" : "") + figure_text(metric, entry.median(metric)));
  }
  const auto maxima = entry.values({"", "max"});
  cells.push_back(figure_text({}, maxima.empty() ? std::nullopt : std::optional(maxima.back())));
  for (const Metric& metric : {Metric{"", "jitter"}, Metric{"throughput", "received_per_s"}}) {
    cells.push_back(figure_text(metric, entry.median(metric)));
  }
  const auto status = entry.worst_status();
  cells.insert(cells.end(), {loss_text(entry), figure_text({}, entry.cpu_ns_per_message()),
                             spread_text(entry), contested && entry.factor ? factor_text(*entry.factor) : "",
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

}  // namespace

Tone tone_of(Status status) {
  static constexpr std::array tones{Tone::faint, Tone::warning, Tone::bad,
                                    Tone::bad,   Tone::warning, Tone::plain};
  return tones.at(static_cast<std::size_t>(status));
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
  if (const auto repeats = section.cases.front().entries.front().repeats.size(); repeats > 1) {
    parts.push_back(fmt::format("median of {} repeats", repeats));
  }
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

TextTable table_of(const Section& section) {
  TextTable table;
  for (const auto& name : section.varying) table.columns.push_back({name, true});
  table.columns.push_back({"transport"});
  for (const char* title :
       {"p50", "p99", "p99.9", "max", "jitter", "throughput", "lost", "CPU/msg", "spread", "vs best"}) {
    table.columns.push_back({title, true});
  }
  table.columns.push_back({"status"});
  for (const auto& one_case : section.cases) {
    std::vector<std::string> lead;
    lead.reserve(section.varying.size());
    for (const auto& name : section.varying) lead.push_back(setting_text(one_case.settings(), name));
    for (const auto& entry : one_case.entries) {
      auto& cells = table.rows.emplace_back(row_of(entry, contested(one_case))).cells;
      cells.insert(cells.begin(), lead.begin(), lead.end());
    }
  }
  return table;
}

std::string describe_winner(const Section& section) {
  struct Wins {
    std::vector<double> leads;
    std::string runner_up;
    bool close = false;
    bool lost = false;
  };
  std::map<std::string, Wins> winners;
  const auto contests = std::ranges::count_if(section.cases, contested);
  for (const auto& one_case : section.cases) {
    if (!contested(one_case)) continue;
    const auto& second = one_case.entries[1];
    auto& wins = winners[one_case.entries[0].first().label];
    wins.runner_up =
        wins.leads.empty() || wins.runner_up == second.first().label ? second.first().label : "the next";
    wins.leads.push_back(*second.factor);
    wins.close |= ranges_overlap(one_case.entries[0], second);
    wins.lost |= one_case.entries[0].values({"messages", "lost"}).back() > 0;
  }
  std::vector<std::string> sentences;
  for (const auto& [label, wins] : winners) {
    const auto least = factor_text(std::ranges::min(wins.leads));
    const auto most = factor_text(std::ranges::max(wins.leads));
    sentences.push_back(fmt::format(
        "{} is fastest{}: {} as fast as {}{}{}.", label,
        contests == 1 ? "" : fmt::format(" in {} of {} cases", wins.leads.size(), contests),
        least == most ? least : fmt::format("{} to {}", least, most), wins.runner_up,
        wins.close ? ", though their repeats overlap" : "", wins.lost ? ", but it lost messages" : ""));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string table_footnote(const std::vector<Section>& sections) {
  for (const auto& section : sections) {
    for (const auto& one_case : section.cases) {
      for (const auto& entry : one_case.entries) {
        if (too_few_samples(entry, shown_percentiles.back())) {
          return "~ too few samples for this percentile, so it is only the largest; raise --count";
        }
      }
    }
  }
  return "";
}

TextTable capacity_table(const Summary& summary) {
  TextTable table{{{"scenario"},
                   {"case"},
                   {"transport"},
                   {"highest held", true},
                   {"times", true},
                   {"lowest failed", true},
                   {"limit"},
                   {"why"}}};
  const auto rate_text = [](std::optional<double> rate) { return rate ? format_amount(*rate) + "/s" : "-"; };
  for (const auto& found : summary.capacity) {
    const bool none = !found.highest_held && found.lowest_failed && found.limited_by != "error" &&
                      found.limited_by != "interrupt";
    table.rows.push_back({{found.scenario, describe_case(found.settings), found.label,
                           none ? "no rate" : rate_text(found.highest_held),
                           found.highest_held ? std::to_string(found.confirmations) : "",
                           rate_text(found.lowest_failed), found.limited_by, found.reason},
                          none                               ? Tone::bad
                          : found.limited_by == "middleware" ? Tone::plain
                                                             : Tone::warning});
  }
  return table;
}

TextTable budget_table(const std::vector<Section>& sections) {
  TextTable table{
      {{"budget"}, {"trial"}, {"worst", true}, {"margin", true}, {"messages over", true}, {"verdict"}}};
  const auto add_entry = [&](const Entry& entry) {
    std::vector<const BudgetCheck*> worst;
    const auto badness = [](const BudgetCheck* check) {
      return std::tuple(check->verdict == Verdict::missed, check->verdict == Verdict::unjudged,
                        -check->margin.value_or(-INFINITY), check->value);
    };
    for (const auto* trial : entry.repeats) {
      for (std::size_t i = 0; i < trial->budget.size(); ++i) {
        if (i == worst.size()) worst.push_back(&trial->budget[i]);
        worst[i] = std::ranges::max(worst[i], &trial->budget[i], {}, badness);
      }
    }
    for (const auto* check : worst) {
      static constexpr std::array verdicts{"held", "MISSED", "not judged"};
      static constexpr std::array tones{Tone::good, Tone::bad, Tone::warning};
      const auto verdict = static_cast<std::size_t>(check->verdict);
      table.rows.push_back({{check->limit, describe_trial(entry.first()),
                             figure_text(parse_metric(check->metric), check->value),
                             check->margin ? fmt::format("{:+.1f}%", 100 * *check->margin) : "",
                             check->messages_over ? std::to_string(*check->messages_over) : "",
                             verdicts.at(verdict) + (check->reason.empty() ? "" : ": " + check->reason)},
                            tones.at(verdict)});
    }
  };
  for (const auto& section : sections) {
    for (const auto& one_case : section.cases) std::ranges::for_each(one_case.entries, add_entry);
  }
  return table;
}

}  // namespace mwbench
