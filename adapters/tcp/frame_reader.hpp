#pragma once

#include <cstring>
#include <vector>

#include "../socket_common/timed_socket.hpp"

namespace mwbench::adapters {

/// Precedes each message on a connection.
using Length = std::uint32_t;

/// Cuts the bytes of one connection into messages.
class FrameReader {
 public:
  explicit FrameReader(std::size_t max_size)
      : max_size_(max_size), buffer_(sizeof(Length) + max_size + read_ahead) {}

  bool receive(TimedSocket& socket, Sink& sink, Duration patience) {
    while (!holds_a_message()) {
      if (!read_more(socket, patience)) return false;
    }
    const auto frame = std::span(buffer_).subspan(begin_, frame_size());
    begin_ += frame.size();
    sink.deliver(frame.subspan(sizeof(Length)));
    return true;
  }

  bool holds_a_message() const { return end_ - begin_ >= frame_size(); }

 private:
  static constexpr std::size_t read_ahead = 64 << 10;

  /// Of the next frame, or of its length field while that is incomplete.
  std::size_t frame_size() const {
    Length length = 0;
    if (end_ - begin_ >= sizeof length) std::memcpy(&length, &buffer_[begin_], sizeof length);
    if (length > max_size_) throw Failure("the connection holds a message longer than any that was sent");
    return sizeof length + length;
  }

  bool read_more(TimedSocket& socket, Duration patience) {
    if (begin_ > 0) {
      std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
      end_ -= std::exchange(begin_, 0);
    }
    // Reading little past this frame keeps the move above short.
    const auto wanted = std::min(buffer_.size(), frame_size() + read_ahead) - end_;
    const auto size = socket.receive(std::span(buffer_).subspan(end_, wanted), patience);
    if (size == 0) throw Failure("the other end closed the connection");
    end_ += size.value_or(0);
    return size.has_value();
  }

  std::size_t max_size_;
  std::vector<std::byte> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace mwbench::adapters
