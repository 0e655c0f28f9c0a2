#pragma once

#include <stdexcept>
#include <string_view>

namespace mwbench {

/// Something broke while running. Inside a trial it fails that trial; later ones still run.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The user's input cannot be run. The message says what, where and what to do.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A program or library that the input needs is missing. `list` and `doctor` show these.
struct NotInstalled : UsageError {
  using UsageError::UsageError;
};

/// Throws a Failure that reads "cannot ACTION: " and the text of errno.
[[noreturn]] void fail_with_errno(std::string_view action);

/// Passes a system call's result through, or throws when it is negative.
template <typename Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) fail_with_errno(action);
  return result;
}

}  // namespace mwbench
