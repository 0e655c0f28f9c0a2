#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// Each subcommand is described as data, which drives parsing, help, the man page and completions.

namespace mwbench {

enum ExitStatus : int {
  exit_success = 0,
  exit_gate_failed = 1,
  exit_bad_input = 2,
  exit_trial_failed = 3,
  exit_unjudged = 4,
  /// Plus the number of the signal.
  exit_interrupted = 128,
};

struct Flag {
  /// Such as "--out".
  std::string name;
  /// Such as "DIR"; empty for a switch.
  std::string value;
  std::string help;
  /// Such as "-t".
  std::string short_name{};
  std::string group = "Options";
};

/// What the user typed after the subcommand.
struct Arguments {
  std::vector<std::string> operands;
  /// Every value, by the flag's long name.
  std::map<std::string, std::vector<std::string>, std::less<>> flags;

  std::vector<std::string> values(std::string_view flag) const;
  /// The last value given.
  std::optional<std::string> value(std::string_view flag) const;
  bool is_on(std::string_view flag) const;
};

struct Subcommand {
  std::string name;
  std::string summary;
  /// Such as "SCENARIO"; empty if it takes none.
  std::string operand;
  std::string operand_help;
  std::size_t least_operands = 0;
  std::size_t most_operands = 0;
  std::vector<Flag> flags;
  std::vector<std::string> examples;
  /// Returns the exit status, or throws a UsageError.
  int (*run)(const Arguments&);
};

inline constexpr std::size_t any_number = 10'000;

Subcommand run_subcommand();
Subcommand capacity_subcommand();
Subcommand list_subcommand();
Subcommand doctor_subcommand();
Subcommand generate_subcommand();
Subcommand compare_subcommand();
Subcommand report_subcommand();

std::vector<Subcommand> all_subcommands();

/// Writes results to standard output. Throws ClosedOutput if nobody reads it any more.
void print(std::string_view text);
struct ClosedOutput : std::exception {};

/// Writes in place, since the file may be a device or one that a CI server has prepared. Throws a UsageError.
void write_view(const std::string& file, std::string_view text);

}  // namespace mwbench
