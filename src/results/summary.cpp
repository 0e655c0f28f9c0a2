#include "results/summary.hpp"

#include "scenario/units.hpp"
#include "system/files.hpp"

namespace mwbench {
namespace {

/// People name the folder that holds their runs, such as mwbench-results.
std::string lack_of(const std::filesystem::path& folder) {
  std::error_code unreadable;
  for (const auto& inner : std::filesystem::directory_iterator(folder, unreadable)) {
    if (std::filesystem::exists(inner.path() / "summary.json", unreadable)) {
      return "name the runs inside it, such as " + inner.path().string();
    }
  }
  return "it has no summary.json that can be read";
}

}  // namespace

std::string to_text(Status status) {
  static constexpr std::array names{"skipped", "interrupted", "failed", "lossy", "overloaded", "ok"};
  return names.at(static_cast<std::size_t>(status));
}

std::optional<double> Trial::cpu_ns_per_message() const {
  if (figures.messages.sent == 0 || processes.empty() || number_in(settings, "streams") > 1)
    return std::nullopt;
  double seconds = 0;
  for (const auto& process : processes) {
    if (!process.cpu_s) return std::nullopt;
    seconds += std::max(0.0, *process.cpu_s - process.pacing_cpu_s.value_or(0));
  }
  return seconds * 1e9 / static_cast<double>(figures.messages.sent);
}

Summary read_summary(const std::filesystem::path& folder) {
  std::error_code absent;
  const auto file = std::filesystem::is_regular_file(folder, absent) ? folder : folder / "summary.json";
  if (access(file.c_str(), R_OK) != 0) {
    throw UsageError(folder.string() + " is not a result folder: " + lack_of(folder));
  }
  return parse_at(file.string(), [&] { return parse_summary(read_if_present(file)); });
}

}  // namespace mwbench
