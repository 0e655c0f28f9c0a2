#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenario/variant.hpp"

namespace mwbench {

/// Text from the user, with where it stood: "--size" or "nightly.json: size".
struct Typed {
  std::string text;
  std::string place;
};

/// What a scenario file or the flags say, not yet checked.
struct Scenario {
  std::string name;
  std::string description;
  /// The file or shipped name, for errors.
  std::string origin;
  std::map<std::string, Typed, std::less<>> settings;
  std::vector<Typed> transports;
  TransportOptions transport_options;
  std::optional<Typed> budget;
  /// Each has a name, an origin, and the settings and budget in which it differs from the whole.
  std::vector<Scenario> streams;
  /// Of a stream: it is also run by itself.
  bool alone = false;

  /// Lets all that `flags` gives win.
  void override_with(const Scenario& flags);

 private:
  void give_way_to(const Scenario& flags);
};

inline constexpr std::size_t largest_scenario_file = 1 << 20;
inline constexpr std::size_t most_streams = 16;
/// Ends the name of a stream in the trial where it runs by itself.
inline constexpr std::string_view alone_suffix = "-alone";

Scenario parse_scenario(std::string_view text, const std::string& origin);

/// A shipped scenario by name, or else a file.
Scenario load_scenario(const std::string& name_or_file);

std::vector<std::string> shipped_scenario_names();

}  // namespace mwbench
