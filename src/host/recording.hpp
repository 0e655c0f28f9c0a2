#pragma once

#include <deque>
#include <filesystem>
#include <functional>

#include "analysis/clock_fit.hpp"
#include "analysis/trial_samples.hpp"
#include "worker/board.hpp"

namespace mwbench {

/// How many records each of a stream's logs holds.
struct LogSize {
  std::uint64_t capacity;
  /// A log is moved to disk whenever this many records wait in it.
  std::uint64_t spill_at;
};

/// A known count of up to 10 million fits whole, if `memory` allows. Anything else gets a small ring.
LogSize log_size_for(const Settings& settings, std::size_t steps, std::uint64_t memory);

/// What one host's board shows, for the boards of the others.
struct BoardNews {
  struct Log {
    std::size_t number = 0;
    std::uint64_t reached = 0;
    std::uint64_t missing = 0;
    std::uint64_t written = 0;
    std::uint64_t foreign = 0;
    Duration held_up{};
  };

  Command command{};
  std::uint64_t readings = 0;
  TimePoint start;
  std::vector<std::uint32_t> meetings;
  std::vector<Log> logs;
};

/// Part of a log, on its way to the host that analyses it.
struct LogPart {
  std::vector<std::uint8_t> records;
  /// In the last part of a log of departures.
  std::vector<StepMark> marks;
  bool last = false;
};

/// For each step of one stream, the logs of each publisher.
using StreamLogs = std::vector<std::vector<SourceLogs>>;

/// A host's side of its board: it makes room in the logs, and reads them at the end. Every host has a
/// place for every log. Those that are written elsewhere get their progress from news, and on the host
/// that analyses them, their records once the measuring is over.
class Recording {
 public:
  /// `own` are the workers on this host, in order. Spilled records go to nameless files in `folder`.
  Recording(const Jobs& streams, const Seats& own, std::filesystem::path folder);

  int descriptor() const { return memory_.get(); }
  const Board& board(std::size_t stream = 0) const { return boards_[stream]; }
  Control& control() const { return board().control(); }

  void make_room();
  bool spills() const;

  /// With `own_only`, it leaves out what was heard from other hosts' logs.
  BoardNews news(bool own_only) const;
  void merge(const BoardNews& news);

  std::size_t log_count() const { return logs_.size(); }
  const Seat& writer_of(std::size_t log) const { return logs_[log].writer; }
  /// Once the workers are gone, these move a log from the host where it was written.
  LogPart read_part(std::size_t log, std::uint64_t offset);
  void add_part(std::size_t log, const LogPart& part);

  /// Once, when the workers are gone: each stream's logs, on one clock. They point into this object.
  std::vector<StreamLogs> collect(const std::function<const ClockFit&(const Seat&)>& clock_of);

  std::uint64_t foreign_messages() const;
  /// The longest that a worker waited for room.
  Duration held_up() const;

 private:
  struct Log {
    LogPlace place;
    std::size_t record_bytes;
    std::uint64_t spill_at;
    Seat writer;
    bool own;
    /// Empty unless it holds departures.
    std::span<StepMark> marks;
    Mapping records;
    Descriptor file;
    /// Set once `records` maps the whole log.
    std::optional<std::size_t> whole_bytes;
  };

  void add_logs(const Job& stream, const Seats& own);
  void append(Log& log, std::string_view records);
  void spill(Log& log);
  template <typename Record>
  std::span<Record> whole(Log& log);

  std::vector<Settings> streams_;
  std::filesystem::path folder_;
  Descriptor memory_;
  std::deque<Board> boards_;
  /// For each stream and publisher its departures, then for each subscriber its arrivals and any returns.
  std::vector<Log> logs_;
};

}  // namespace mwbench
