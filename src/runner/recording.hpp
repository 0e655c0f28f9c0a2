#pragma once

#include <filesystem>

#include "analysis/trial_samples.hpp"
#include "worker/board.hpp"

namespace mwbench {

/// How many records each of a deployment's logs holds.
struct LogSize {
  std::uint64_t capacity;
  /// The runner moves a log to disk whenever this many records wait in it.
  std::uint64_t spill_at;
};

/// A known count of up to 10 million fits whole, if `memory` allows. Anything else gets a small ring.
LogSize log_size_for(const Settings& settings, std::size_t steps, std::uint64_t memory);

/// The runner's side of the board: it makes room in the logs, and reads them at the end.
class Recording {
 public:
  /// Spilled records go to nameless files in `folder`.
  Recording(const Job& job, std::uint64_t spill_at, std::filesystem::path folder);

  int descriptor() const { return memory_.get(); }
  const Board& board() const { return board_; }

  void make_room();
  bool spills() const { return spill_at_ < capacity_ / 2; }

  /// Once the workers are gone: for each step, the logs of each pair. They point into this object.
  std::vector<std::vector<PairLogs>> collect();

  std::uint64_t foreign_messages() const;
  /// The longest that a worker waited for room.
  Duration held_up() const;

 private:
  struct Log {
    LogPlace place;
    std::size_t record_bytes;
    Mapping records;
    Descriptor file;
  };

  void spill(Log& log);
  template <typename Record>
  std::span<const Record> whole(Log& log);

  Settings settings_;
  std::uint64_t capacity_;
  std::uint64_t spill_at_;
  std::filesystem::path folder_;
  Descriptor memory_;
  Board board_;
  /// For each pair its departures, then for each subscriber its arrivals and any returns.
  std::vector<Log> logs_;
};

}  // namespace mwbench
