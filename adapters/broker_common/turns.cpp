#include "turns.hpp"

#include <sched.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <utility>

#include "mwbench/descriptor.hpp"
#include "mwbench/errors.hpp"

namespace mwbench {
namespace {

void poll_for(std::span<pollfd> sockets, Duration patience) {
  patience = std::max(patience, 0ns);
  const timespec limit{patience / 1s, (patience % 1s).count()};
  ppoll(sockets.data(), sockets.size(), &limit, nullptr);
}

}  // namespace

void Turns::Waiter::ring() {
  if (!std::exchange(rung, true)) eventfd_write(doorbell, 1);
}

void Turns::take() {
  std::unique_lock lock(mutex_);
  passed_.wait(lock, [this, ticket = next_ticket_++] { return serving_ == ticket; });
}

void Turns::give_up() {
  // One that is woken will be back here.
  if (watcher_ == nullptr && !waiters_.empty() && std::ranges::none_of(waiters_, &Waiter::woken)) {
    watcher_ = waiters_.back();
    watcher_->ring();
  }
  std::unique_lock lock(mutex_);
  ++serving_;
  lock.unlock();
  passed_.notify_all();
}

void Turns::make_way() {
  if (shared_) without(sched_yield);
}

bool Turns::wait(std::vector<pollfd>& sockets, Duration patience, const std::function<bool()>& done) {
  if (!shared_ || patience <= 0ns) {
    poll_for(sockets, patience);
    return false;
  }
  thread_local const Descriptor doorbell(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd"));
  Waiter waiter{done, doorbell.get()};
  waiters_.push_back(&waiter);
  if (auto* const relieved = std::exchange(watcher_, &waiter)) relieved->ring();
  sockets.push_back({doorbell.get(), POLLIN, 0});
  sleep(waiter, sockets, Clock::now() + patience);
  sockets.pop_back();
  std::erase(waiters_, &waiter);
  if (watcher_ == &waiter) watcher_ = nullptr;
  return waiter.woken;
}

/// The last of `sockets` is the doorbell, which also rings when the waiter's watch begins or ends.
void Turns::sleep(Waiter& waiter, std::span<pollfd> sockets, TimePoint deadline) {
  const auto any_has = [own = sockets.first(sockets.size() - 1)](short pollfd::* field, int events) {
    return std::ranges::any_of(own, [&](const pollfd& socket) { return (socket.*field & events) != 0; });
  };
  do {
    const bool watching = watcher_ == &waiter || any_has(&pollfd::events, POLLOUT);
    without([&] { poll_for(watching ? sockets : sockets.last(1), deadline - Clock::now()); });
    if (!std::exchange(waiter.rung, false)) return;
    eventfd_t rings = 0;
    eventfd_read(waiter.doorbell, &rings);
  } while (!waiter.woken && !any_has(&pollfd::revents, ~0));
}

bool Turns::wake_others() {
  bool any = false;
  for (auto* waiter : waiters_) {
    if (waiter->woken || !waiter->done()) continue;
    any = waiter->woken = true;
    waiter->ring();
  }
  return any;
}

}  // namespace mwbench
