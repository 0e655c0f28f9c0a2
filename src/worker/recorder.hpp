#pragma once

#include <thread>

#include "worker/board.hpp"

namespace mwbench {

/// Writes one log. It drops no record: if the runner has not yet made room, it waits.
template <typename Record>
class Recorder {
 public:
  Recorder(const LogPlace& place, const Control& control)
      : state_(place.state),
        control_(control),
        capacity_(place.capacity),
        ring_(place.descriptor, place.offset, capacity_ * sizeof(Record), Mapping::Use::prefaulted),
        room_until_(capacity_) {}

  /// False if it had to wait, after which an earlier reading of the clock is stale.
  bool add(const Record& record) {
    const bool at_once = written_ < room_until_ || has_room();
    if (!at_once && !wait_for_room()) [[unlikely]]
      return false;
    ring_.template as<Record>()[position_] = record;
    if (++position_ == capacity_) position_ = 0;
    state_.written.store(++written_, std::memory_order_release);
    return at_once;
  }

  /// For any time by which the harness held the writer up.
  void note_wait(Duration time) { state_.held_up = state_.held_up.load() + time; }

  std::uint64_t written() const { return written_; }
  LogState& state() const { return state_; }

 private:
  bool has_room() {
    room_until_ = state_.taken.load(std::memory_order_acquire) + capacity_;
    return written_ < room_until_;
  }

  /// False if the trial has been abandoned.
  bool wait_for_room() {
    const auto began = Clock::now();
    // Asleep, because the runner may need this very core to make the room.
    while (!has_room() && !control_.leaving()) std::this_thread::sleep_for(1ms);
    note_wait(Clock::now() - began);
    return has_room();
  }

  LogState& state_;
  const Control& control_;
  std::size_t capacity_;
  Mapping ring_;
  std::size_t position_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t room_until_;
};

}  // namespace mwbench
