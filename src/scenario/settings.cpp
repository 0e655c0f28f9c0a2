#include "scenario/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "scenario/cpu_choice.hpp"
#include "scenario/text.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

using Shape = SettingSpec::Shape;
using Parser = decltype(SettingSpec::parse);
using Text = std::string_view;
constexpr double unlimited = INFINITY;
constexpr Duration longest_time = 24h * 30;

/// A setting with one value. It is tried at once, so that the error names its place.
Parser single(void (*assign)(Settings&, Text)) {
  return [assign](Text typed) {
    Settings trial;
    assign(trial, typed);
    return std::vector<Assignment>{
        [assign, text = std::string(typed)](Settings& settings) { assign(settings, text); }};
  };
}

Parser list(double (*parse_value)(Text), void (*assign)(Settings&, double)) {
  return [=](Text typed) {
    std::vector<Assignment> assignments;
    std::set<double> seen;
    for (const double value : parse_list(typed, parse_value)) {
      Settings trial;
      assign(trial, value);
      if (!seen.insert(value).second) continue;
      assignments.emplace_back([=](Settings& settings) { assign(settings, value); });
    }
    return assignments;
  };
}

std::uint64_t whole_within(double value, std::uint64_t least, std::uint64_t most, Text unit = "") {
  if (value != std::round(value)) throw UsageError(fmt::format("{} is not a whole number", value));
  if (value < static_cast<double>(least) || value > static_cast<double>(most)) {
    throw UsageError(fmt::format("must be from {} to {}{}, not {:.0f}", least, most, unit, value));
  }
  return static_cast<std::uint64_t>(value);
}

Duration time_within(Text typed, Duration least) {
  const auto time = parse_duration(typed);
  if (time < least || time > longest_time) {
    throw UsageError(fmt::format("must be from {} to 30 days", format_time(least)));
  }
  return time;
}

double read_count(Text typed) { return static_cast<double>(parse_count(typed)); }
double read_size(Text typed) { return static_cast<double>(parse_size(typed)); }
bool is_word(Text typed, Text word) { return canonical_name(typed) == word; }

void assign_rate(Settings& settings, double rate) {
  if (rate == unlimited) return settings.rate.reset();
  if (rate < 0.001 || rate > 1e9) throw UsageError("must be from 0.001 to 1e9 a second, or max for no pause");
  settings.rate = rate;
}

void assign_warmup(Settings& settings, Text typed) {
  const auto text = lowercase(trimmed(typed));
  if (text.ends_with('m')) {
    throw UsageError(fmt::format("\"{}\" could be minutes or millions; write 1min or 1e6", typed));
  }
  if (text.ends_with('s') || text.ends_with("sec") || text.ends_with("min") || text.ends_with('h')) {
    const auto time = time_within(typed, 0ns);
    settings.warmup = time == 0ns ? Extent{.count = 0} : Extent{.duration = time};
  } else {
    settings.warmup = {.count = whole_within(read_count(typed), 0, most_messages)};
  }
}

void assign_receive(Settings& settings, Text typed) {
  const auto parts = split(typed, ':');
  const auto mode = parse_choice(parts.front(), {"event", "spin", "poll"});
  if (parts.size() != (mode == "poll" ? 2 : 1)) throw UsageError("write event, spin or poll:1ms");
  settings.receive = mode == "event"  ? ReceiveMode::event
                     : mode == "spin" ? ReceiveMode::spin
                                      : ReceiveMode::poll;
  settings.poll_period = mode == "poll" ? time_within(parts.back(), 1us) : 0ns;
}

void assign_arrivals(Settings& settings, Text typed) {
  const auto parts = split(typed, ':');
  const auto kind = parse_choice(parts.front(), {"periodic", "poisson", "burst"});
  if (parts.size() != (kind == "burst" ? 2 : 1)) throw UsageError("write periodic, poisson or burst:10");
  settings.arrivals = {kind == "poisson",
                       kind == "burst" ? whole_within(read_count(parts.back()), 1, most_messages) : 1};
}

std::string arrivals_text(const Arrivals& arrivals) {
  if (arrivals.poisson) return "poisson";
  return arrivals.burst > 1 ? fmt::format("burst:{}", arrivals.burst) : "periodic";
}

std::string receive_text(const Settings& settings) {
  if (settings.receive != ReceiveMode::poll) return settings.receive == ReceiveMode::spin ? "spin" : "event";
  const auto period = settings.poll_period;
  return period % 1ms == 0ns ? fmt::format("poll:{}ms", period / 1ms)
                             : fmt::format("poll:{}us", static_cast<double>(period.count()) / 1e3);
}

template <typename Number>
Value saved(const std::optional<Number>& number) {
  if (!number) return {};
  if constexpr (std::is_same_v<Number, Duration>) {
    return to_seconds(*number);
  } else {
    return static_cast<std::int64_t>(*number);
  }
}
Value saved(std::uint64_t number) { return static_cast<std::int64_t>(number); }

std::vector<SettingSpec> traffic_rows() {
  return {
      {"pattern", Shape::single, "one-way, or echo: each subscriber returns each message", "",
       single([](Settings& s, Text typed) {
         s.pattern = parse_choice(typed, {"one-way", "echo"}) == "echo" ? Pattern::echo : Pattern::one_way;
       }),
       [](const Settings& s, Fields& out) { out["pattern"] = s.echo() ? "echo" : "one-way"; }},
      {"size", Shape::list, "Bytes handed to the middleware: 10, 64KiB, 1MB", "",
       list(read_size,
            [](Settings& s, double size) {
              s.size = whole_within(size, smallest_size, largest_size, " bytes");
            }),
       [](const Settings& s, Fields& out) { out["size"] = saved(s.size); }},
      {"rate", Shape::list, "Messages a second per publisher: 400, 0.5, 10k; max for no pause", "max",
       list([](Text typed) { return is_word(typed, "max") ? unlimited : parse_rate(typed); }, assign_rate),
       [](const Settings& s, Fields& out) { out["rate"] = s.rate ? Value(*s.rate) : Value(); }},
      {"arrivals", Shape::single,
       "How a rate is spread over time: periodic, poisson, or burst:10 for ten at once", "periodic",
       single(assign_arrivals),
       [](const Settings& s, Fields& out) { out["arrivals"] = arrivals_text(s.arrivals); }},
      {"count", Shape::single, "Measured messages per publisher and size", "1000",
       single([](Settings& s, Text typed) {
         s.length = {.count = whole_within(read_count(typed), 1, most_messages)};
       }),
       [](const Settings& s, Fields& out) { out["count"] = saved(s.length.count); }},
      {"duration", Shape::single, "Time to measure for, in place of count: 30s, 2h", "",
       single([](Settings& s, Text typed) { s.length = {.duration = time_within(typed, 1ms)}; }),
       [](const Settings& s, Fields& out) { out["duration_s"] = saved(s.length.duration); }},
      {"warmup", Shape::single, "Unmeasured messages, or a time; by default 100 messages, but at most 5 s",
       "", single(assign_warmup),
       [](const Settings& s, Fields& out) {
         out["warmup"] = saved(s.warmup.count);
         out["warmup_s"] = saved(s.warmup.duration);
       }},
      {"subscribers", Shape::list, "Subscribers per topic, each a process", "1",
       list(read_count,
            [](Settings& s, double n) { s.subscribers = whole_within(n, 1, most_processes - 1); }),
       [](const Settings& s, Fields& out) { out["subscribers"] = saved(s.subscribers); }},
      {"pairs", Shape::list, "Independent topics, each with its own publishers", "1",
       list(read_count, [](Settings& s, double n) { s.pairs = whole_within(n, 1, most_processes / 2); }),
       [](const Settings& s, Fields& out) { out["pairs"] = saved(s.pairs); }},
      {"publishers", Shape::list, "Publishers per topic, each a process; more than one only one-way", "1",
       list(read_count, [](Settings& s, double n) { s.publishers = whole_within(n, 1, most_processes - 1); }),
       [](const Settings& s, Fields& out) { out["publishers"] = saved(s.publishers); }},
      {"watermark", Shape::list, "Most unanswered messages in an echo, or none", "none",
       list([](Text typed) { return is_word(typed, "none") ? unlimited : read_count(typed); },
            [](Settings& s, double n) {
              s.watermark = n == unlimited ? std::nullopt : std::optional(whole_within(n, 1, most_messages));
            }),
       [](const Settings& s, Fields& out) { out["watermark"] = saved(s.watermark); }},
      {"ramp", Shape::flag, "Run the sizes back to back over the same connections", "false",
       single([](Settings& s, Text typed) { s.ramp = parse_boolean(typed); }),
       [](const Settings& s, Fields& out) { out["ramp"] = s.ramp; }},
      {"delivery", Shape::single, "reliable or best-effort", "reliable", single([](Settings& s, Text typed) {
         const bool reliable = parse_choice(typed, {"reliable", "best-effort"}) == "reliable";
         s.delivery = reliable ? Delivery::reliable : Delivery::best_effort;
       }),
       [](const Settings& s, Fields& out) { out["delivery"] = to_text(s.delivery); }},
  };
}

std::vector<SettingSpec> method_rows() {
  return {
      {"receive", Shape::single, "How receivers wait: event, spin or poll:1ms", "event",
       single(assign_receive), [](const Settings& s, Fields& out) { out["receive"] = receive_text(s); }},
      {"priority", Shape::single, "SCHED_FIFO priority from 1 to 99, or none", "99",
       single([](Settings& s, Text typed) {
         s.priority.reset();
         if (!is_word(typed, "none")) s.priority = static_cast<int>(whole_within(read_count(typed), 1, 99));
       }),
       [](const Settings& s, Fields& out) { out["priority"] = saved(s.priority); }},
      {"cpus", Shape::single, "auto, none, a list such as 2,3, or publisher=2:subscriber=3-5:broker=6",
       "auto", single([](Settings& s, Text typed) { s.cpus = parse_cpu_choice(typed); }),
       [](const Settings& s, Fields& out) { out["cpus"] = to_text(s.cpus); }},
      {"cpu_idle", Shape::single, "hold keeps the CPUs out of idle states; allow does not", "hold",
       single(
           [](Settings& s, Text typed) { s.hold_idle = parse_choice(typed, {"hold", "allow"}) == "hold"; }),
       [](const Settings& s, Fields& out) { out["cpu_idle"] = s.hold_idle ? "hold" : "allow"; }},
      {"timeout", Shape::single, "Longest silence before a trial is given up", "10s",
       single([](Settings& s, Text typed) { s.timeout = time_within(typed, 10ms); }),
       [](const Settings& s, Fields& out) { out["timeout_s"] = to_seconds(s.timeout); }},
      {"max_backlog", Shape::single,
       "Undelivered bytes at which a publisher stops; by default its share of an eighth of the memory", "",
       single([](Settings& s, Text typed) { s.max_backlog = parse_size(typed); }),
       [](const Settings& s, Fields& out) { out["max_backlog"] = saved(s.max_backlog); }},
      {"max_time", Shape::single,
       "Time at which a late publisher stops; for a paced trial, by default twice the plan and 10 s", "",
       single([](Settings& s, Text typed) { s.max_time = time_within(typed, 1ms); }),
       [](const Settings& s, Fields& out) { out["max_time_s"] = saved(s.max_time); }},
      {"verify", Shape::flag, "Check every payload byte, not only the length and both ends", "false",
       single([](Settings& s, Text typed) { s.verify = parse_boolean(typed); }),
       [](const Settings& s, Fields& out) { out["verify"] = s.verify; }},
  };
}

}  // namespace

std::optional<std::uint64_t> Settings::count_of(const Extent& extent) const {
  if (!extent.duration || !rate) return extent.count;
  // The messages due before the end. The factor keeps 0.3 s at 10 Hz from rounding up to four.
  return static_cast<std::uint64_t>(std::ceil(to_seconds(*extent.duration) * *rate * (1 - 1e-14)));
}

std::optional<Duration> Settings::time_of(const Extent& extent) const {
  if (!extent.count || !rate) return extent.duration;
  return Duration(std::llround(std::min(static_cast<double>(*extent.count) * 1e9 / *rate, 1e18)));
}

std::string SettingSpec::flag() const {
  auto text = "--" + name;
  std::ranges::replace(text, '_', '-');
  return text;
}

const std::vector<SettingSpec>& setting_table() {
  static const auto table = [] {
    auto rows = traffic_rows();
    for (auto& row : rows) row.per_stream = row.name != "ramp";
    std::ranges::move(method_rows(), std::back_inserter(rows));
    return rows;
  }();
  return table;
}

Fields to_fields(const Settings& settings) {
  Fields fields{{"streams", saved(settings.streams)}, {"alone", settings.alone}};
  for (const auto& row : setting_table()) row.save(settings, fields);
  return fields;
}

std::string to_text(Delivery delivery) { return delivery == Delivery::reliable ? "reliable" : "best-effort"; }

}  // namespace mwbench
