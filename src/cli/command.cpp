#include "cli/command.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "scenario/text.hpp"
#include "scenario/units.hpp"
#include "system/files.hpp"

namespace mwbench {

std::optional<std::string> Arguments::value(std::string_view flag) const {
  const auto given = flags.find(flag);
  return given == flags.end() ? std::nullopt : std::optional(given->second.back());
}

std::vector<std::string> Arguments::values(std::string_view flag) const {
  const auto given = flags.find(flag);
  return given == flags.end() ? std::vector<std::string>() : given->second;
}

bool Arguments::is_on(std::string_view flag) const {
  return parse_at(flag, [&] { return parse_boolean(value(flag).value_or("false")); });
}

std::vector<Subcommand> all_subcommands() {
  return {run_subcommand(),     capacity_subcommand(), list_subcommand(),    report_subcommand(),
          compare_subcommand(), doctor_subcommand(),   generate_subcommand()};
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) throw ClosedOutput();
  fail_with_errno("write to standard output");
}

void write_view(const std::string& file, std::string_view text) {
  // Opening it again would empty a log that it leads to, or be refused on another user's pipe.
  if (file == "/dev/stdout") return print(text);
  try {
    write_all(open_file(file, O_WRONLY | O_CREAT | O_TRUNC).get(), text, file);
  } catch (const Failure& error) {
    throw UsageError(error.what());
  }
}

}  // namespace mwbench
