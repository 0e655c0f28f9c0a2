#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mwbench/errors.hpp"
#include "mwbench/time.hpp"

// Each parser takes any letter case and a space before the unit, and throws a UsageError that
// quotes the text and shows a form that works.

namespace mwbench {

/// 10, 64KiB, 1MB; bare K, M and G are binary.
std::uint64_t parse_size(std::string_view text);
/// 1000, 10k, 1M, 1e6.
std::uint64_t parse_count(std::string_view text);
/// Per second: 400, 0.5, 10k, 1kHz.
double parse_rate(std::string_view text);
/// 500us, 30s, 5min, 2h.
Duration parse_duration(std::string_view text);
/// 5% is 0.05.
double parse_percentage(std::string_view text);

inline constexpr std::size_t max_list_length = 100'000;

/// Expands a comma list whose items are values or ranges: A..B doubles, A..B:xN multiplies and
/// A..B:+N adds. `parse_value` reads A, B and an added N.
std::vector<double> parse_list(std::string_view text,
                               const std::function<double(std::string_view)>& parse_value);

/// Runs `parse`, and puts `place` before the message of any UsageError.
template <typename Parse>
auto parse_at(std::string_view place, Parse parse) {
  try {
    return parse();
  } catch (const UsageError& error) {
    throw UsageError(std::string(place) + ": " + error.what());
  }
}

/// Exact, so that two sizes never look alike: "64 KiB", "60000 B".
std::string format_size(std::uint64_t bytes);
/// These keep three significant digits: "11.7 µs", "1.65 M", "150 MiB".
std::string format_time(double nanoseconds);
inline std::string format_time(Duration time) { return format_time(static_cast<double>(time.count())); }
std::string format_amount(double amount);
std::string format_bytes(double bytes);

}  // namespace mwbench
