#include "worker/node.hpp"

#include <csignal>

#include "system/clock.hpp"

namespace mwbench {
namespace {

constexpr Duration feeding_interval = 5s;
/// The runner, which can name the cause, gets this long to act first.
constexpr Duration grace = 20s;

}  // namespace

DeadManTimer::DeadManTimer(Duration timeout) : timeout_(timeout) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  checked(timer_create(CLOCK_MONOTONIC, &event, &timer_), "make a timer");
}

DeadManTimer::~DeadManTimer() { timer_delete(timer_); }

void DeadManTimer::rearm(TimePoint now) {
  const itimerspec limit{{}, to_timespec(timeout_ + feeding_interval + grace)};
  timer_settime(timer_, 0, &limit, nullptr);
  next_feed_ = now + feeding_interval;
}

void DeadManTimer::disarm() {
  const itimerspec never{};
  timer_settime(timer_, 0, &never, nullptr);
  next_feed_ = {};
}

Node::Node(Job own_job, int board_memory)
    : job(std::move(own_job)),
      board(board_memory, job),
      control(board.control()),
      dead_man(job.settings.timeout) {}

void Node::fail(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  // Once all are leaving, broken connections are an effect and not a cause.
  if (control.command.exchange(Command::leave) != Command::leave) failure_ = cause;
}

std::string Node::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

}  // namespace mwbench
