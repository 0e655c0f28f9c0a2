#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mwbench {

/// Named values as text: the options of a transport, or the settings in force.
using Properties = std::map<std::string, std::string, std::less<>>;

enum class OptionKind {
  text,
  choice,   ///< One of `choices`, in any letter case
  boolean,  ///< true or false; also yes/no, on/off, 1/0
  integer,  ///< From `min` to `max`
  bytes,    ///< A size such as 4MiB, from `min` to `max`
  file,     ///< Must be readable
  url,      ///< Shown and saved without its password
  secret,   ///< Never shown or saved
};

/// One row of an adapter's option table, which drives parsing, help and spelling suggestions.
struct OptionSpec {
  std::string name;
  OptionKind kind = OptionKind::text;
  std::string help;
  /// Empty when the adapter works the default out itself; `help` then says how.
  std::string fallback{};
  std::vector<std::string> choices{};
  std::int64_t min = 0;
  std::int64_t max = INT32_MAX;
};

/// A transport's options, already checked against its table, in canonical spelling and with
/// fallbacks filled in.
struct Options {
  Properties values;

  bool has(std::string_view name) const { return values.contains(name); }
  std::string text(std::string_view name, std::string_view otherwise = {}) const;
  /// For `integer` and `bytes` options.
  std::int64_t number(std::string_view name, std::int64_t otherwise = 0) const;
  bool flag(std::string_view name, bool otherwise = false) const;

  /// `preset=stock` may change only what delivery and loopback require.
  bool tuned() const { return text("preset") != "stock"; }
  /// `dispatch=listener`: the harness calls Subscriber::listen instead of Subscriber::receive.
  bool listener() const { return text("dispatch") == "listener"; }
};

/// The `dispatch` row, for adapters whose library has a callback.
OptionSpec dispatch_option();

}  // namespace mwbench
