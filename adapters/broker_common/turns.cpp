#include "turns.hpp"

#include <sched.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "mwbench/descriptor.hpp"
#include "mwbench/errors.hpp"

namespace mwbench {

void Turns::take() {
  std::unique_lock lock(mutex_);
  passed_.wait(lock, [this, ticket = next_ticket_++] { return serving_ == ticket; });
}

void Turns::give_up() {
  std::unique_lock lock(mutex_);
  ++serving_;
  lock.unlock();
  passed_.notify_all();
}

void Turns::make_way() {
  if (shared_) without(sched_yield);
}

bool Turns::wait(std::vector<pollfd>& sockets, Duration patience, const std::function<bool()>& done) {
  thread_local const Descriptor doorbell(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd"));
  Waiter waiter{done, doorbell.get()};
  sockets.push_back({doorbell.get(), POLLIN, 0});
  waiters_.push_back(&waiter);
  patience = std::max(patience, 0ns);
  const timespec limit{patience / 1s, (patience % 1s).count()};
  without([&] { ppoll(sockets.data(), sockets.size(), &limit, nullptr); });
  std::erase(waiters_, &waiter);
  sockets.pop_back();
  eventfd_t rings = 0;
  if (waiter.woken) eventfd_read(doorbell.get(), &rings);
  return waiter.woken;
}

bool Turns::wake_others() {
  bool any = false;
  for (auto* waiter : waiters_) {
    if (waiter->woken || !waiter->done()) continue;
    any = waiter->woken = true;
    eventfd_write(waiter->doorbell, 1);
  }
  return any;
}

}  // namespace mwbench
