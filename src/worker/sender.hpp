#pragma once

#include <sched.h>

#include "worker/pacer.hpp"
#include "worker/paths.hpp"
#include "worker/schedule.hpp"

namespace mwbench {

/// A run of equal messages.
struct Burst {
  Phase phase{};
  std::size_t step = 0;
  std::size_t size = 0;
  /// Nothing for no pause.
  std::optional<Schedule> schedule;
  /// When an unpaced one begins.
  TimePoint origin;
  std::uint64_t count = UINT64_MAX;
  /// The planned end of an unpaced burst.
  TimePoint end = TimePoint::max();
  /// When to give up on the rest.
  TimePoint cutoff = TimePoint::max();
  /// Most messages under way before the sender waits.
  std::uint64_t window = UINT64_MAX;
};

/// Thrown out of a sender once the trial has been abandoned. The cause is known elsewhere.
struct Abandoned : std::exception {};

/// A publisher's timed loop, and the probes around it.
class Sender {
 public:
  Sender(Node& node, Paths& paths);
  void connect(Publisher& publisher) { publisher_ = &publisher; }

  StopCause send(const Burst& burst);

  /// Returns once a probe has passed on every path with nothing else under way.
  void open_paths();
  /// Waits until all that was sent has arrived, or is lost.
  void drain();

  /// Every wait calls this: it shows life, and throws once the trial is abandoned.
  TimePoint check_in();

  std::uint64_t next_seq() const { return next_seq_; }
  std::uint64_t departures() const { return recorder_.written(); }
  Duration pacing_cpu() const { return pacer_.spun(); }

 private:
  struct SystemTime {
    static TimePoint now() { return Clock::now(); }
    static void sleep_until(TimePoint time) { std::this_thread::sleep_until(time); }
    static void yield() { sched_yield(); }
    static Duration cpu_time();
  };
  /// Tells how long the paths have been silent.
  struct Silence {
    std::uint64_t activity = UINT64_MAX;
    TimePoint since;
    Duration at(TimePoint now, std::uint64_t current);
  };

  bool interrupted() const { return node_.control.command.load(std::memory_order_relaxed) != Command::run; }
  void publish(Phase phase, std::size_t step, std::size_t size);
  bool wait_for_window(std::uint64_t window, TimePoint& now);
  bool sleep_towards(TimePoint due, TimePoint now);
  bool over_backlog(std::uint64_t most);
  void do_chores(TimePoint now);
  void flush();
  /// Repeats one probe until it passes. Returns how often it was sent, or 0 if it never passed.
  int probe(Phase phase, Duration interval, Duration timeout);
  Duration probe_interval() const;

  Node& node_;
  Paths& paths_;
  bool reliable_;
  Publisher* publisher_ = nullptr;
  Payload payload_;
  Recorder<Departure> recorder_;
  Pacer<SystemTime> pacer_{{}};
  std::uint64_t tag_;

  std::uint64_t next_seq_ = 0;
  /// Messages below this have arrived, or were given up. It is refreshed only when it matters.
  std::uint64_t settled_ = 0;
  std::size_t last_size_;
  /// How long the latest probe or slowest reply took.
  Duration slowest_passage_{};
  TimePoint next_chores_;
  Silence silence_;
  /// What had been sent when the backlog looked too long, and the round whose news will tell.
  struct {
    std::uint64_t seq = 0;
    std::uint64_t news_round = 0;
  } suspected_;
};

}  // namespace mwbench
