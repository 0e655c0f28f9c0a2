#pragma once

#include <atomic>
#include <span>

#include "mwbench/shared_memory.hpp"
#include "worker/job.hpp"
#include "worker/samples.hpp"

namespace mwbench {

/// The descriptor on which a worker inherits the board.
inline constexpr int board_descriptor = 3;

/// Only ever raised.
enum class Command : std::uint32_t {
  run,
  /// Send no more, and drain briefly.
  stop_sending,
  /// Measuring is over, or a worker has failed.
  leave,
};

struct alignas(cache_line) Control {
  std::atomic<Command> command;
  /// How often the lead publisher has had CPU times read: before the first step, and after each.
  std::atomic<std::uint64_t> readings;
  /// The start of measuring; the epoch until the lead publisher has set it.
  std::atomic<TimePoint> start;
  /// How often this host has had news from the others.
  std::atomic<std::uint64_t> rounds;

  bool leaving() const { return command.load(std::memory_order_relaxed) == Command::leave; }
};

/// The state of one log and of its writer, which is the only one to change all but `taken`.
struct LogState {
  /// One more than the highest number that has arrived.
  alignas(cache_line) std::atomic<std::uint64_t> reached;
  /// Measured messages below `reached` that have not.
  std::atomic<std::uint64_t> missing;
  alignas(cache_line) std::atomic<std::uint64_t> written;
  /// Messages that no publisher of this run sent.
  std::atomic<std::uint64_t> foreign;
  /// How long the writer has waited for room.
  std::atomic<Duration> held_up;
  /// A publisher's last sign of life.
  std::atomic<TimePoint> heartbeat;
  /// Records that have been spilled to disk.
  alignas(cache_line) std::atomic<std::uint64_t> taken;
};

/// A ring of records in the board.
struct LogPlace {
  LogState& state;
  int descriptor;
  std::size_t offset;
  std::size_t capacity;
};

/// The memory that a deployment's processes share: commands, progress and every log. Through it the
/// workers run a whole trial on their own, so nothing waits for a runner that their priority starves,
/// and what they record outlives them. Each host has its own; see Recording for how they keep in step.
///
/// A Board object is one stream's view. A source is a publisher, counted over all pairs.
class Board {
 public:
  /// Of the part that all streams share, which comes first, and of one stream's part.
  static std::size_t shared_bytes(std::size_t senders);
  static std::size_t bytes_for(const Job& job);

  static std::size_t logs_per_source(const Settings& stream) {
    return 1 + stream.subscribers * (stream.echo() ? 2 : 1);
  }

  Board(int descriptor, const Job& job);

  Control& control() const { return *shared_.as<Control>(); }
  /// How many meeting points each publisher of any stream has reached.
  std::span<std::atomic<std::uint32_t>> meetings() const {
    return {shared_.as<std::atomic<std::uint32_t>>(sizeof(Control)), senders_};
  }
  std::span<StepMark> marks(std::size_t source) const;

  LogPlace departures(std::size_t source) const { return log(source, 0); }
  LogPlace arrivals(std::size_t source, std::size_t subscriber) const { return log(source, 1 + subscriber); }
  /// Only in an echo.
  LogPlace returns(std::size_t source, std::size_t subscriber) const {
    return log(source, 1 + layout_.subscribers + subscriber);
  }
  /// Where a path ends: its returns in an echo, or else its arrivals.
  LogPlace deliveries(std::size_t source, std::size_t subscriber) const {
    return log(source, layout_.logs_per_source - layout_.subscribers + subscriber);
  }

 private:
  /// The states, the marks, and then each ring from a page of its own.
  struct Layout {
    explicit Layout(const Job& job);

    std::size_t subscribers;
    std::size_t logs_per_source;
    std::size_t steps;
    std::size_t capacity;
    std::size_t marks_offset;
    std::size_t header_bytes;
    std::size_t ring_bytes;
  };

  LogPlace log(std::size_t source, std::size_t index) const;

  int descriptor_;
  std::size_t senders_;
  std::size_t offset_;
  Layout layout_;
  Mapping shared_;
  Mapping header_;
};

}  // namespace mwbench
