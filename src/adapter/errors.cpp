#include "mwbench/errors.hpp"

#include <cerrno>
#include <string>
#include <system_error>

namespace mwbench {

void fail_with_errno(std::string_view action) {
  const auto cause = std::generic_category().message(errno);
  throw Failure("cannot " + std::string(action) + ": " + cause);
}

}  // namespace mwbench
