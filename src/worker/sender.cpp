#include "worker/sender.hpp"

#include <fmt/format.h>

#include "scenario/units.hpp"
#include "system/clock.hpp"
#include "worker/echoer.hpp"

namespace mwbench {
namespace {

constexpr Duration chore_interval = 100ms;
/// After an interrupt, the user is waiting.
constexpr Duration short_drain = 1s;
/// Discovery comes on top of the timeout.
constexpr Duration discovery_allowance = 3s;
/// How long a best-effort message may trail the probe that was sent after it.
constexpr Duration straggler_wait = 50ms;
/// How late the board may show what happened on another host.
constexpr Duration relay_allowance = 50ms;
/// One may be under way, one brings the news to the runner, and one from there.
constexpr std::uint64_t rounds_for_fresh_news = 3;

}  // namespace

Duration Sender::SystemTime::cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return to_duration(time);
}

Sender::Sender(Node& node, Paths& paths)
    : node_(node),
      paths_(paths),
      reliable_(node.job.reliable),
      payload_(node.job.seed, node.job.workload.max_size),
      recorder_(node.board.departures(node.job.source()), node.control),
      tag_(node.job.tag(node.job.seat.index)),
      last_size_(node.job.sizes.front()) {}

StopCause Sender::send(const Burst& burst) {
  auto schedule = burst.schedule;
  const auto most_backlog = node_.job.most_backlog[burst.step];
  const bool measured = burst.phase == Phase::measured;
  last_size_ = burst.size;
  // In a flood, the reading that ends one publish also starts the next.
  auto now = pacer_.wait_until(schedule ? TimePoint() : burst.origin, node_.crowded);
  auto next_yield = now + node_.job.yield_interval;
  for (std::uint64_t index = 0; index < burst.count && now < burst.end; ++index) {
    if (interrupted()) [[unlikely]]
      return StopCause::interrupt;
    if (next_seq_ - settled_ >= burst.window && !wait_for_window(burst.window, now))
      return StopCause::interrupt;
    if (schedule) {
      const auto due = schedule->next();
      if (!sleep_towards(due, now)) return StopCause::interrupt;
      if (now < due) next_yield = due + node_.job.yield_interval;
      now = pacer_.wait_until(due, node_.crowded);
    }
    if (now > burst.cutoff) [[unlikely]]
      return StopCause::max_time;
    if (next_seq_ - settled_ >= most_backlog) [[unlikely]] {
      if (over_backlog(most_backlog)) return StopCause::backlog;
      now = Clock::now();
    }

    const auto sent = now;
    publish(burst.phase, burst.step, burst.size);
    now = Clock::now();
    ++next_seq_;
    if (measured && !recorder_.add({sent, now})) [[unlikely]]
      now = Clock::now();

    if (now >= next_yield || now >= next_chores_) [[unlikely]] {
      if (now >= next_chores_) do_chores(now);
      // A sender that is about to wait for its reply gives the core up anyway.
      if (burst.window != 1) sched_yield();
      now = Clock::now();
      next_yield = now + node_.job.yield_interval;
    }
  }
  return StopCause::none;
}

void Sender::publish(Phase phase, std::size_t step, std::size_t size) {
  const auto message = payload_.compose(Identity{next_seq_, tag_, step, phase}, size);
  if (publisher_->publish(message, patience_slice)) return;
  // A subscriber whose large reply nobody reads will take nothing more.
  if (!keep_publishing(*publisher_, message, node_, [this] { paths_.read_inline(); })) throw Abandoned();
}

bool Sender::wait_for_window(std::uint64_t window, TimePoint& now) {
  const auto target = next_seq_ - window + 1;
  const auto began = now;
  const auto timeout = node_.job.settings.timeout;
  settled_ = std::max(settled_, paths_.reached());
  if (settled_ < target && node_.job.settings.flood()) flush();
  while (settled_ < target) {
    paths_.wait_for(target);
    settled_ = std::max(settled_, paths_.reached());
    if (settled_ >= target) break;
    if (interrupted()) return false;
    now = check_in();
    if (now >= next_chores_) do_chores(now);
    if (!reliable_ && now - began > std::min(std::max<Duration>(200ms, 4 * slowest_passage_), timeout / 4)) {
      // All that is unanswered by now is as good as lost; a late reply still counts.
      settled_ = next_seq_;
      now = Clock::now();
      return true;
    }
  }
  now = Clock::now();
  slowest_passage_ = std::max(slowest_passage_, now - began);
  return true;
}

bool Sender::sleep_towards(TimePoint due, TimePoint now) {
  while (due - now > 2 * patience_slice) {
    std::this_thread::sleep_for(patience_slice);
    now = check_in();
    if (interrupted()) return false;
  }
  return true;
}

bool Sender::over_backlog(std::uint64_t most) {
  settled_ = std::max(settled_, paths_.reached());
  if (next_seq_ - settled_ < most) return false;
  if (!node_.job.relayed) return true;

  // News from other hosts is old, so this judges only what was sent before that news set out.
  const auto& rounds = node_.control.rounds;
  if (suspected_.seq <= settled_) suspected_ = {next_seq_, rounds + rounds_for_fresh_news};
  if (rounds < suspected_.news_round && next_seq_ - settled_ >= most + node_.job.spare_backlog) {
    const auto began = check_in();
    for (; rounds < suspected_.news_round; check_in()) std::this_thread::sleep_for(1ms);
    recorder_.note_wait(Clock::now() - began);
  }
  if (rounds < suspected_.news_round) return false;
  settled_ = std::max(settled_, paths_.reached());
  return std::exchange(suspected_.seq, 0) >= settled_ + most;
}

TimePoint Sender::check_in() {
  if (node_.control.leaving()) throw Abandoned();
  const auto now = Clock::now();
  node_.dead_man.feed(now);
  recorder_.state().heartbeat.store(now, std::memory_order_relaxed);
  return now;
}

Duration Sender::Silence::at(TimePoint now, std::uint64_t current) {
  if (std::exchange(activity, current) != current) since = now;
  return now - since;
}

void Sender::do_chores(TimePoint now) {
  check_in();
  next_chores_ = now + chore_interval;
  const auto reached = paths_.reached();
  const auto timeout = node_.job.settings.timeout;
  // With nothing under way there is nothing to hear.
  if (reached >= next_seq_) {
    silence_ = {};
    return;
  }
  const auto silent = silence_.at(now, reached);
  if (silent > suspicious_silence) publisher_->flush(0ns);
  // A slow best-effort stream can lose a message or two and still be alive.
  if (silent > timeout && next_seq_ - reached >= (reliable_ ? 1 : 4)) {
    throw Failure(fmt::format("{} for {}", paths_.describe_silence(), format_time(timeout)));
  }
}

void Sender::flush() {
  Silence silence;
  while (!publisher_->flush(patience_slice) && !interrupted()) {
    const auto timeout = node_.job.settings.timeout;
    if (silence.at(check_in(), paths_.activity()) > timeout) {
      throw Failure("the middleware acknowledged no message for " + format_time(timeout));
    }
    sched_yield();
  }
}

Duration Sender::probe_interval() const {
  // Long enough that large probes do not pile up.
  return 2ms + static_cast<std::int64_t>(last_size_ * node_.job.settings.subscribers) * 10ns +
         2 * node_.job.settings.poll_period + (node_.job.relayed ? relay_allowance : 0ns);
}

int Sender::probe(Phase phase, Duration interval, Duration timeout) {
  const auto longest_interval = interval + 50ms;
  const auto began = check_in();
  auto next_probe = began;
  Silence silence;
  int sent = 0;
  for (auto now = began; paths_.reached() <= next_seq_; now = check_in()) {
    const auto silent = silence.at(now, paths_.activity());
    if (silent > timeout || (interrupted() && now - began > short_drain)) {
      sent = 0;
      break;
    }
    if (now >= next_probe) {
      publish(phase, 0, last_size_);
      // Sends it if it was held back; nothing needs to be acknowledged yet.
      publisher_->flush(0ns);
      ++sent;
      next_probe = Clock::now() + interval;
      interval = reliable_ && phase == Phase::closing_probe ? 2 * interval
                                                            : std::min(2 * interval, longest_interval);
    }
    paths_.wait_for(next_seq_ + 1);
  }
  slowest_passage_ = Clock::now() - began;
  settled_ = ++next_seq_;
  return sent;
}

void Sender::open_paths() {
  const auto timeout = node_.job.settings.timeout + discovery_allowance;
  last_size_ = node_.job.sizes.front();
  auto interval = probe_interval();
  // Copies of a repeated probe may still be under way, so end on one that passed at once.
  for (int attempt = 0; attempt < 4 && !interrupted(); ++attempt) {
    const int sent = probe(Phase::opening_probe, interval, timeout);
    if (sent == 1 || interrupted()) break;
    if (sent == 0) {
      throw Failure(fmt::format("{} in {} of probing", paths_.describe_silence(), format_time(timeout)));
    }
    interval = std::max(interval, std::min<Duration>(2 * slowest_passage_, 1s));
  }
  flush();
}

void Sender::drain() {
  // This thread may be the one that reads replies: a wait for acknowledgements would count in the last.
  if (!node_.job.settings.echo()) flush();
  const auto began = check_in();
  const auto timeout = node_.job.settings.timeout;
  Silence silence;
  const auto wait_while = [&](const auto& incomplete, Duration longest_silence) {
    for (auto now = check_in(); incomplete(); now = check_in()) {
      if (silence.at(now, paths_.activity()) > longest_silence) return;
      if (interrupted() && now - began > short_drain) return;
      paths_.wait_for(paths_.reached() < next_seq_ ? next_seq_ : next_seq_ + 1);
    }
  };
  // The probe waits its turn, so that it competes with no measured message.
  wait_while([&] { return paths_.reached() < next_seq_; }, probe_interval());
  if (probe(Phase::closing_probe, probe_interval(), timeout) == 0) return;
  wait_while([&] { return paths_.missing() > 0; },
             reliable_ ? timeout : straggler_wait + (node_.job.relayed ? relay_allowance : 0ns));
}

}  // namespace mwbench
