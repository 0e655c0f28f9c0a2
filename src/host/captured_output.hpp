#pragma once

#include <string>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// How much of it one trial keeps.
inline constexpr std::size_t longest_log = 1 << 20;

/// What a process prints. It is held in memory, so that passwords can be removed before it reaches the disk.
class CapturedOutput {
 public:
  CapturedOutput();

  int descriptor() const { return memory_.get(); }
  /// The last whole lines that fit in `most` bytes.
  std::string tail(std::size_t most = 600) const;
  void clear() const;

 private:
  Descriptor memory_;
};

}  // namespace mwbench
