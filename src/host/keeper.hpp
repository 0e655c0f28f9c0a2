#pragma once

#include <string>
#include <vector>

namespace mwbench {

/// The body of `mwbench keep FOLDER PROGRAM [ARG...]`, the parent of a private broker. When its
/// input closes, as it does even if the runner is killed, it kills all that the program started and
/// removes the folder. If the program ends first, it says how and returns 1.
int keep(const std::string& folder, const std::vector<std::string>& command);

}  // namespace mwbench
