#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace mwbench {

/// A JSON scalar, so that code which only shows or compares values needs no JSON header.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;
using Fields = std::map<std::string, Value, std::less<>>;

/// Nothing if the field is absent, null or not a number.
std::optional<double> number_in(const Fields& fields, std::string_view name);

/// Empty for null.
std::string to_text(const Value& value);
std::string text_in(const Fields& fields, std::string_view name);

}  // namespace mwbench
