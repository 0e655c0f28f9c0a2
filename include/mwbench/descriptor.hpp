#pragma once

#include <unistd.h>

#include <utility>

#include "mwbench/time.hpp"

namespace mwbench {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Waits for poll `events`. Returns those that occurred, errors included, or 0 after `patience`.
int wait_for_events(int descriptor, int events, Duration patience);

}  // namespace mwbench
