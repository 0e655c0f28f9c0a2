#include "report/html.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/interference.hpp"
#include "report/run_document.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "results/sketch.hpp"
#include "system/embedded.hpp"
#include "system/files.hpp"
#include "system/json.hpp"
#include "system/parallel.hpp"

namespace mwbench {
namespace {

using Sketches = std::map<const Trial*, const Sketch*>;

/// Large figures lose their fraction, which would double the size of the page.
Json figure(std::optional<double> value) {
  return value && *value >= 1000 ? Json(std::llround(*value)) : Json(value);
}

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  auto array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json block_data(const Block& block) {
  static constexpr std::array kinds{"heading", "paragraph", "notice", "table"};
  const auto tone = [](Tone one) {
    static constexpr std::array names{"plain", "strong", "faint", "good", "warning", "bad"};
    return names.at(static_cast<std::size_t>(one));
  };
  const auto column = [](const TextTable::Column& one) {
    return Json{{"title", one.title}, {"numeric", one.numeric}};
  };
  const auto row = [&](const TextTable::Row& one) {
    Json data{{"cells", one.cells}, {"tone", tone(one.tone)}};
    if (!one.cell_tones.empty()) data["cellTones"] = array_of(one.cell_tones, tone);
    return data;
  };
  return {{"kind", kinds.at(static_cast<std::size_t>(block.kind))},
          {"text", block.text},
          {"tone", tone(block.tone)},
          {"detail", block.detail},
          {"columns", array_of(block.table.columns, column)},
          {"rows", array_of(block.table.rows, row)}};
}

/// Message numbers and values in turn.
Json series_data(const Sketch& sketch, Extremes Stretch::* series) {
  std::vector<std::int64_t> numbers;
  for (const auto& stretch : sketch.stretches) {
    const auto& [lowest, highest] = stretch.*series;
    if (!lowest.exists()) continue;
    const auto [first, last] = std::ranges::minmax(lowest, highest, {}, &Point::seq);
    numbers.insert(numbers.end(), {first.seq, first.value});
    if (last != first) numbers.insert(numbers.end(), {last.seq, last.value});
  }
  return numbers;
}

/// Ranks and times in turn: the summary's percentiles, and the sketch's between them.
Json tail_data(const std::optional<Statistics>& statistics, const Sketch& sketch) {
  std::map<std::uint64_t, std::int64_t> times;
  for (const auto [rank, time_ns] : sketch.tail) times[rank] = time_ns;
  if (statistics) {
    times[1] = statistics->min;
    times[statistics->count] = statistics->max;
    for (std::size_t i = 0; i < percentiles.size(); ++i) {
      times[percentiles[i].rank_among(statistics->count)] = (*statistics).*percentile_members[i];
    }
  }
  std::vector<std::int64_t> numbers;
  for (const auto& [rank, time_ns] : times) {
    numbers.insert(numbers.end(), {static_cast<std::int64_t>(rank), time_ns});
  }
  return numbers;
}

Json path_data(const PathFigures& path, bool echo) {
  const auto& times = echo ? path.rtt_ns : path.latency_ns;
  return {
      {"pair", path.pair},
      {"publisher", path.publisher},
      {"subscriber", path.subscriber},
      {"box", times ? Json{times->min, times->p25, times->p50, times->p75, times->max, figure(times->mean)}
                    : Json()}};
}

Json repeat_data(const Trial& trial, const Sketch& sketch) {
  std::vector<std::int64_t> lost;
  for (const auto& stretch : sketch.stretches) {
    if (stretch.lost.exists()) lost.insert(lost.end(), {stretch.lost.seq, stretch.lost.value});
  }
  const auto path = [&](const PathFigures& one) { return path_data(one, trial.echo()); };
  const bool several_sources =
      number_in(trial.settings, "pairs") > 1 || number_in(trial.settings, "publishers") > 1;
  return {{"repeat", trial.repeat},
          {"tail", tail_data(trial.headline(), sketch)},
          {"times", series_data(sketch, &Stretch::time_ns)},
          {"inFlight", series_data(sketch, &Stretch::in_flight)},
          {"readCalls", series_data(sketch, &Stretch::receive_call_ns)},
          {"lost", lost},
          {"paths", several_sources ? array_of(trial.figures.by_path, path) : Json::array()}};
}

Json alone_data(const Entry& together, const std::vector<Section>& sections) {
  const auto* alone = alone_of(together, sections);
  if (alone == nullptr || !alone->measured() || !together.measured()) return {};
  return {{"p50", figure(alone->median({"", "p50"}))}, {"p99", figure(alone->median({"", "p99"}))}};
}

Json entry_data(const Entry& entry, const std::vector<Section>& sections, const Sketches& sketches) {
  const auto median = [&](const char* name) { return figure(entry.median({"", name})); };
  const auto minima = entry.values({"", "min"});
  const auto maxima = entry.values({"", "max"});
  const auto repeat = [&](const Trial* trial) { return repeat_data(*trial, *sketches.at(trial)); };
  return {{"label", entry.name()},
          {"transport", entry.first().transport},
          {"status", to_text(entry.worst_status())},
          {"box", minima.empty() ? Json()
                                 : Json{figure(minima.front()), median("p25"), median("p50"), median("p75"),
                                        figure(maxima.back()), median("mean")}},
          {"p50", median("p50")},
          {"p99", median("p99")},
          {"alone", alone_data(entry, sections)},
          {"throughput", figure(entry.median({"throughput", "received_per_s"}))},
          {"cpu", figure(entry.cpu_ns_per_message())},
          {"repeats", array_of(entry.repeats, repeat)}};
}

Json section_data(const Section& section, const std::vector<Section>& sections, const Sketches& sketches) {
  const auto case_data = [&](const Case& one) {
    const auto setting = [&](const std::string& name) {
      return Json{{"value", number_in(one.settings(), name)}, {"text", setting_text(one.settings(), name)}};
    };
    const auto& trial = one.entries.front().first();
    return Json{{"settings", array_of(section.varying, setting)},
                {"echo", trial.echo()},
                {"flood", trial.flood()},
                {"paced", trial.paced()},
                {"entries", array_of(one.entries, [&](const Entry& entry) {
                   return entry_data(entry, sections, sketches);
                 })}};
  };
  ClockError error;
  for (const auto& one : section.cases) error.add(one.clock_error());
  return {{"title", stream_title(section.scenario, section.stream)},
          {"clockError", error.text()},
          {"shared", describe_case(section.cases.front().settings(), section.varying)},
          {"varying", section.varying},
          {"cases", array_of(section.cases, case_data)}};
}

Json trend_data(const TrendScenario& scenario) {
  const auto point_data = [](const TrendPoint& point) {
    return Json{point.run,         to_text(point.status),        figure(point.p50),
                figure(point.p99), figure(point.received_per_s), figure(point.cpu_ns_per_message)};
  };
  const auto line_data = [&](const TrendLine& line) {
    return Json{
        {"label", line.name()}, {"transport", line.transport}, {"points", array_of(line.points, point_data)}};
  };
  const auto case_data = [&](const TrendCase& one) {
    return Json{{"title", one.title},
                {"echo", one.echo},
                {"flood", one.flood},
                {"clockError", one.clock_error.text()},
                {"lines", array_of(one.lines, line_data)}};
  };
  return {{"title", scenario.name}, {"cases", array_of(scenario.cases, case_data)}};
}

std::string with_replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (auto at = text.find(letter); at != std::string_view::npos; at = text.find(letter)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + 1);
  }
  return result.append(text);
}

/// Replaces each {{NAME}} of page.html with the embedded file of that name, or with the run's own parts.
std::string fill_page(const Document& document, Json data) {
  data["title"] = document.title;
  data["subtitle"] = document.subtitle;
  data["blocks"] = array_of(document.blocks, block_data);
  // Without a "<", no text can end the element that holds it.
  const auto json = with_replaced(data.dump(-1, ' ', false, Json::error_handler_t::replace), '<', "\\u003c");
  TerminalText plain(false);
  show_document(plain, document);
  const auto text = with_replaced(with_replaced(plain.text(), '&', "&amp;"), '<', "&lt;");

  auto parts = embedded_web();
  parts.merge(embedded_chart_library());
  parts.insert({{"data", json}, {"text", text}});
  std::string html;
  auto rest = parts.at("page.html");
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const auto close = rest.find("}}", open);
    html.append(rest.substr(0, open)).append(parts.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return html.append(rest);
}

}  // namespace

RunPage page_of(const Summary& summary, const std::filesystem::path& folder) {
  const auto& trials = summary.trials;
  const auto most_stretches = stretches_per_trial(summary);
  std::vector<Sketch> drawn(trials.size());
  RunPage page{.problems = std::vector<std::string>(trials.size())};
  in_parallel(trials.size(), [&](std::size_t i) {
    try {
      if (trials[i].sketch) {
        (drawn[i] = *trials[i].sketch).thin_to(most_stretches);
      } else if (trials[i].samples) {
        drawn[i] = read_sketch(folder, trials[i], most_stretches);
      }
    } catch (const Failure& error) {
      page.problems[i] = error.what();
    }
  });
  std::erase(page.problems, "");

  Sketches sketches;
  std::size_t undrawn = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    sketches[&trials[i]] = &drawn[i];
    if (drawn[i].stretches.empty() && trials[i].figures.messages.expected > 0) ++undrawn;
  }
  page.lacks_samples = undrawn > 0;
  auto document = document_of(summary);
  if (page.lacks_samples) {
    document.paragraph(
        fmt::format("The charts by message leave out {} of {} trials: {}.", undrawn, trials.size(),
                    page.problems.empty() ? "their samples were not saved" : page.problems.front()),
        Tone::warning);
  }
  const auto sections = rank(summary);
  const auto section = [&](const Section& one) { return section_data(one, sections, sketches); };
  page.html = fill_page(
      document,
      {{"sections", array_of(sections, section)}, {"runs", Json::array()}, {"trends", Json::array()}});
  return page;
}

std::string page_of(const Trend& trend) {
  const auto run = [](const TrendRun& one) {
    return Json{{"started", start_text(one.started)}, {"changes", one.changes}};
  };
  return fill_page(document_of(trend), {{"sections", Json::array()},
                                        {"runs", array_of(trend.runs, run)},
                                        {"trends", array_of(trend.scenarios, trend_data)}});
}

void save_report(const ResultFolder& folder) {
  try {
    replace_file(folder.path() / "report.html", page_of(folder.summary(), folder.path()).html);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warning: the results are saved, but not report.html: %s; try mwbench report\n",
                 printable(error.what()).c_str());
  }
}

}  // namespace mwbench
