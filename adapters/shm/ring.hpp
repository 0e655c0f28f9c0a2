#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "mwbench/shared_memory.hpp"
#include "mwbench/transport.hpp"

namespace mwbench::adapters {

/// Equal slots in shared memory, between one writer and one reader. Each process has its own Ring
/// object over the same memory. A slot carries its own turn, so a small message crosses in one cache
/// line and the two sides share no counter while there is room.
class Ring {
 public:
  static std::size_t slots_for(std::size_t max_size) {
    // Small enough to stay in cache, and at least two, so that both sides can work at once.
    constexpr std::size_t bytes = 1 << 20;
    return std::bit_floor(std::max<std::size_t>(2, bytes / stride_for(max_size)));
  }
  /// A subscriber's memory holds the doorbell that wakes it, then a ring for each publisher.
  static std::size_t offset_of(std::size_t publisher, std::size_t max_size) {
    // A mapping starts on a page, and no page is larger than this.
    constexpr std::size_t page = 64 << 10;
    return page + publisher * ((bytes_for(max_size) + page - 1) / page * page);
  }

  Ring(int memory, std::size_t publisher, std::size_t max_size)
      : mapping_(memory, offset_of(publisher, max_size), bytes_for(max_size), Mapping::Use::prefaulted),
        control_(*mapping_.as<Control>()),
        slots_(slots_for(max_size)),
        stride_(stride_for(max_size)) {}

  bool write(Bytes message, Duration patience) {
    if (position_ - read_ == slots_ && !has_room() &&
        !control_.room.wait([this] { return has_room(); }, patience)) {
      return false;
    }
    auto& slot = current_slot();
    slot.size = static_cast<std::uint32_t>(message.size());
    std::memcpy(slot.bytes(), message.data(), message.size());
    slot.turn.store(++position_, std::memory_order_release);
    return true;
  }

  /// Whether the last write ended a sixteenth of the ring, which is about 64 KiB.
  bool ended_a_batch() const { return (position_ & ((slots_ - 1) / 16)) == 0; }

  bool has_message() const { return current_slot().turn.load(std::memory_order_acquire) == position_ + 1; }

  /// Delivers the message that it has from its slot, in place.
  void read(Sink& sink) {
    auto& slot = current_slot();
    sink.deliver({slot.bytes(), slot.size});
    // Slots go back a quarter at a time, which spares a blocked writer a wake-up for each.
    if ((++position_ & ((slots_ - 1) / 4)) == 0) {
      control_.read.store(position_, std::memory_order_release);
      control_.room.ring();
    }
  }

 private:
  struct Control {
    alignas(cache_line) std::atomic<std::uint32_t> read;
    Doorbell room;
  };
  struct Slot {
    std::atomic<std::uint32_t> turn;
    std::uint32_t size;
    std::byte* bytes() { return reinterpret_cast<std::byte*>(this + 1); }
  };

  static std::size_t bytes_for(std::size_t max_size) {
    return sizeof(Control) + slots_for(max_size) * stride_for(max_size);
  }
  static std::size_t stride_for(std::size_t max_size) {
    return (sizeof(Slot) + max_size + cache_line - 1) / cache_line * cache_line;
  }
  Slot& current_slot() const {
    return *mapping_.as<Slot>(sizeof(Control) + (position_ & (slots_ - 1)) * stride_);
  }
  bool has_room() {
    read_ = control_.read.load(std::memory_order_acquire);
    return position_ - read_ < slots_;
  }

  Mapping mapping_;
  Control& control_;
  std::size_t slots_;
  std::size_t stride_;
  /// Messages that this side has written or read. It wraps, as do the turns.
  std::uint32_t position_ = 0;
  /// The writer's last look at `Control::read`.
  std::uint32_t read_ = 0;
};

}  // namespace mwbench::adapters
