#pragma once

#include <fmt/format.h>

#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace mwbench::dds {

/// Both libraries give the reason for a failure only to their log. This passes the log on to
/// standard error, and keeps enough of it for a Failure to name the cause.
class LibraryLog {
 public:
  void add(std::string_view line) {
    while (line.ends_with('\n')) line.remove_suffix(1);
    fmt::print(stderr, "{}\n", line);
    const std::scoped_lock lock(mutex_);
    // The first lines give the cause, and later ones only its consequences.
    if (cause_.size() < longest_cause) cause_ += fmt::format("{}{}", cause_.empty() ? ": " : "; ", line);
  }

  /// A colon and what was logged since the last call, or nothing.
  std::string take_cause() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(cause_, {});
  }

 private:
  static constexpr std::size_t longest_cause = 200;
  std::mutex mutex_;
  std::string cause_;
};

inline LibraryLog& library_log() {
  // Never destroyed, since the libraries log from their own static destructors.
  static auto* const log = new LibraryLog;
  return *log;
}

}  // namespace mwbench::dds
