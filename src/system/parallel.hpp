#pragma once

#include <cstddef>
#include <functional>

namespace mwbench {

/// Calls `work` with each index below `count`, on all cores. Once all have ended, it rethrows the
/// error of the lowest index that had one.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace mwbench
