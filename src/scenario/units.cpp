#include "scenario/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include "scenario/text.hpp"

namespace mwbench {
namespace {

using Units = std::map<std::string, double, std::less<>>;
constexpr double kibi = 1024;
constexpr double mebi = kibi * kibi;
constexpr double gibi = mebi * kibi;
// Up to here a double holds every whole number.
constexpr double largest = 9e15;

double parse_quantity(std::string_view text, const Units& units, std::string_view expected) {
  text = trimmed(text);
  double number = 0;
  const auto* const end = text.end();
  const auto [number_end, error] = std::from_chars(text.begin(), end, number);
  const auto unit = units.find(lowercase(trimmed({number_end, end})));
  if (error != std::errc{} || unit == units.end() || std::signbit(number) || !std::isfinite(number)) {
    throw UsageError(fmt::format("\"{}\" is not {}", text, expected));
  }
  if (number * unit->second > largest) throw UsageError(fmt::format("\"{}\" is too large", text));
  return number * unit->second;
}

std::uint64_t parse_whole(std::string_view text, const Units& units, std::string_view expected) {
  const double value = parse_quantity(text, units, expected);
  if (std::abs(value - std::round(value)) > value * 1e-15) {
    throw UsageError(fmt::format("\"{}\" is {}, which is not a whole number", trimmed(text), value));
  }
  // In much of the world 1.000 is a thousand.
  if (const auto plain = trimmed(text); plain.ends_with(".000") && plain.size() <= 7) {
    throw UsageError(fmt::format("\"{}\" could be {} or {}; write one of those", plain, value, value * 1000));
  }
  return static_cast<std::uint64_t>(std::llround(value));
}

void append_range(std::string_view text, const std::function<double(std::string_view)>& parse_value,
                  std::vector<double>& values) {
  const auto dots = text.find("..");
  const auto colon = text.find(':', dots);
  const double first = parse_value(text.substr(0, dots));
  const double last = parse_value(text.substr(0, colon).substr(dots + 2));
  const auto step = colon == std::string_view::npos ? "x2" : lowercase(trimmed(text.substr(colon + 1)));
  const bool adds = step.starts_with('+');
  if (!adds && !step.starts_with('x')) {
    throw UsageError(fmt::format("the step of \"{}\" must look like :x4 or :+1", text));
  }
  const double amount =
      adds ? parse_value(step.substr(1)) : parse_quantity(step.substr(1), {{"", 1}}, "a factor");
  if (!std::isfinite(last + amount) || first > last || (adds ? amount <= 0 : amount <= 1 || first <= 0)) {
    throw UsageError(fmt::format("the range \"{}\" must rise from its first value to its last", text));
  }
  for (int index = 0; values.size() <= max_list_length; ++index) {
    // From the index and to 15 digits, so that 0.1..0.3:+0.1 ends at exactly 0.3.
    const double raw = adds ? first + index * amount : first * std::pow(amount, index);
    const double value = std::stod(fmt::format("{:.15g}", std::min(raw, 2 * last + 1)));
    if (value > last) return;
    values.push_back(value);
  }
}

std::string format_scaled(double value, double base, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && std::abs(value) >= 999.5; ++unit) value /= base;
  const double size = std::abs(value);
  const bool whole = unit == units.begin() && value == std::round(value);
  const int decimals = whole || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}", value, decimals, *unit);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
  static const Units units{{"", 1},     {"b", 1},    {"byte", 1},   {"bytes", 1},  {"k", kibi},
                           {"m", mebi}, {"g", gibi}, {"kib", kibi}, {"mib", mebi}, {"gib", gibi},
                           {"kb", 1e3}, {"mb", 1e6}, {"gb", 1e9}};
  return parse_whole(text, units, "a size, such as 50, 64KiB or 1MB");
}

std::uint64_t parse_count(std::string_view text) {
  static const Units units{{"", 1}, {"k", 1e3}, {"m", 1e6}};
  return parse_whole(text, units, "a count, such as 20, 10k or 1e6");
}

double parse_rate(std::string_view text) {
  static const Units units{{"", 1},      {"hz", 1},  {"/s", 1},    {"k", 1e3},  {"khz", 1e3},
                           {"k/s", 1e3}, {"m", 1e6}, {"mhz", 1e6}, {"m/s", 1e6}};
  return parse_quantity(text, units, "a rate, such as 400, 0.5 or 10kHz");
}

Duration parse_duration(std::string_view text) {
  // Both the micro sign and the Greek letter mu.
  static const Units units{{"ns", 1},  {"us", 1e3},  {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"ms", 1e6},
                           {"s", 1e9}, {"sec", 1e9}, {"m", 60e9},      {"min", 60e9},    {"h", 3600e9}};
  return Duration(std::llround(parse_quantity(text, units, "a time with a unit, such as 500us, 30s or 2h")));
}

double parse_percentage(std::string_view text) {
  return parse_quantity(text, {{"%", 1}}, "a percentage, such as 5%") / 100;
}

std::vector<double> parse_list(std::string_view text,
                               const std::function<double(std::string_view)>& parse_value) {
  std::vector<double> values;
  for (const auto& item : split(text, ',')) {
    if (!values.empty() && item.size() > 1 && item[0] == '0' && std::isdigit(item[1]) != 0) {
      throw UsageError(
          fmt::format("a comma separates values, so \"{}\" is a list; leave it out of a number", text));
    }
    if (item.find("..") == std::string::npos) {
      values.push_back(parse_value(item));
    } else {
      append_range(item, parse_value, values);
    }
    if (values.size() > max_list_length) {
      throw UsageError(fmt::format("a list can have at most {} values", max_list_length));
    }
  }
  return values;
}

std::string format_size(std::uint64_t bytes) {
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{} {}", bytes, unit);
}

std::string format_time(double nanoseconds) {
  return format_scaled(nanoseconds, 1000, {" ns", " µs", " ms", " s"});
}

std::string format_amount(double amount) { return format_scaled(amount, 1000, {"", "k", "M", "G"}); }

std::string format_bytes(double bytes) {
  return format_scaled(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB"});
}

}  // namespace mwbench
