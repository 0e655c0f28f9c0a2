#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "mwbench/time.hpp"
#include "system/fields.hpp"

// Slow to compile: include it only in files whose job is a JSON format.

/// The library would cast any number to any integer, which is undefined beyond its range.
template <std::integral Integer>
  requires(sizeof(Integer) >= sizeof(int))
struct nlohmann::adl_serializer<Integer> {
  template <typename AnyJson>
  static void to_json(AnyJson& json, Integer value) {
    nlohmann::to_json(json, value);
  }
  template <typename AnyJson>
  static void from_json(const AnyJson& json, Integer& value) {
    using Limits = std::numeric_limits<Integer>;
    const double real = json.is_number_float() ? json.template get<double>() : 0;
    if (!(real >= static_cast<double>(Limits::min()) && real < static_cast<double>(Limits::max()))) {
      throw std::range_error(json.dump() + " is out of range");
    }
    nlohmann::from_json(json, value);
  }
};

namespace mwbench {

using Json = nlohmann::ordered_json;

/// Indented, with any bytes that are not UTF-8 replaced.
inline std::string to_document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace mwbench

// The library's own macro serves only its unordered type before 3.12.
#define MWBENCH_JSON(Type, ...)                                                                \
  [[maybe_unused]] static void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                   \
  }                                                                                            \
  [[maybe_unused]] static void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))                 \
  }

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(mwbench::Json& json, const std::optional<T>& value) {
    json = value ? mwbench::Json(*value) : mwbench::Json();
  }
  static void from_json(const mwbench::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

template <>
struct nlohmann::adl_serializer<mwbench::Duration> {
  static void to_json(mwbench::Json& json, mwbench::Duration time) { json = time.count(); }
  static void from_json(const mwbench::Json& json, mwbench::Duration& time) {
    time = mwbench::Duration(json.get<std::int64_t>());
  }
};

template <>
struct nlohmann::adl_serializer<mwbench::Value> {
  static void to_json(mwbench::Json& json, const mwbench::Value& value) {
    std::visit(
        [&]<typename Held>(const Held& held) {
          if constexpr (!std::is_same_v<Held, std::monostate>) json = held;
        },
        value);
  }
  static void from_json(const mwbench::Json& json, mwbench::Value& value) {
    if (json.is_null()) {
      value = {};
    } else if (json.is_boolean()) {
      value = json.get<bool>();
    } else if (json.is_number_integer()) {
      value = json.get<std::int64_t>();
    } else if (json.is_number()) {
      value = json.get<double>();
    } else {
      value = json.get<std::string>();
    }
  }
};
