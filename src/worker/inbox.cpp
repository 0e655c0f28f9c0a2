#include "worker/inbox.hpp"

#include <sched.h>

#include <thread>

namespace mwbench {
namespace {

constexpr std::uint64_t remembered_gaps = 1 << 20;
/// Even alone on its core a spinner yields now and then, for a watchdog that only equals its priority.
constexpr std::uint32_t polls_per_yield = 4096;
constexpr Duration yield_interval = 1ms;

}  // namespace

Inbox::Inbox(Node& node, const std::vector<LogPlace>& logs, const Payload& pattern, Echoer* echoer,
             Doorbell* progress_bell)
    : node_(node),
      pattern_(pattern),
      echoer_(echoer),
      progress_bell_(progress_bell),
      mode_(node.job.settings.receive),
      first_tag_(node.job.tag(0)),
      next_yield_(node.job.settings.streams > 1 && !node.job.settings.rate ? TimePoint() : TimePoint::max()) {
  for (const auto& log : logs) lanes_.push_back({{log, node.control}, std::vector<bool>(remembered_gaps)});
}

void Inbox::deliver(Bytes message) {
  stamp_ = Clock::now();
  const auto& job = node_.job;
  const auto identity = message.size() < sizeof(Identity) ? Identity{} : Payload::identity_of(message);
  const auto publisher = (identity.tag - first_tag_) % tag_count;
  if (message.size() < sizeof(Identity) || publisher >= lanes_.size() || identity.step >= job.sizes.size())
      [[unlikely]] {
    ++lanes_.front().recorder.state().foreign;
    return;
  }
  auto& lane = lanes_[publisher];
  if (echoer_ != nullptr) {
    try {
      echoer_->echo(message);
    } catch (const std::exception& error) {
      node_.fail(error.what());
    }
  }
  if (identity.phase == Phase::measured) {
    const bool intact = pattern_.intact(message, job.sizes[identity.step], job.settings.verify);
    lane.recorder.add({stamp_, called_, identity.seq, identity.step, intact ? 0U : 1U});
    // A damaged number must not end the drain.
    if (!intact && identity.seq > lane.reached) return;
  }
  // The only publisher has finished, so the command to leave is about to come.
  patience_ = identity.phase == Phase::closing_probe && job.senders == 1 ? 1ms : patience_slice;
  lane.note_progress(identity);
  if (progress_bell_ != nullptr) progress_bell_->ring();
  if (stamp_ >= next_yield_) [[unlikely]] {
    sched_yield();
    next_yield_ = Clock::now() + yield_interval;
  }
}

void Inbox::Lane::note_progress(Identity identity) {
  if (identity.seq != reached) [[unlikely]]
    note_out_of_turn(identity);
  reached = std::max<std::uint64_t>(reached, identity.seq + 1);
  recorder.state().reached.store(reached, std::memory_order_release);
}

void Inbox::Lane::note_out_of_turn(Identity identity) {
  if (identity.phase != Phase::measured && identity.phase != Phase::closing_probe) return;
  auto& missing = recorder.state().missing;
  if (identity.seq > reached) {
    missing += identity.seq - reached;
    const auto end = std::min<std::uint64_t>(identity.seq, reached + remembered_gaps);
    for (auto seq = reached; seq < end; ++seq) gaps[seq % remembered_gaps] = true;
  } else if (auto gap = gaps[identity.seq % remembered_gaps]) {
    gap = false;
    --missing;
  }
}

bool Inbox::poll(Subscriber& subscriber) {
  called_ = Clock::now();
  if (called_ < next_poll_) {
    std::this_thread::sleep_until(std::min(next_poll_, called_ + patience_slice));
    return false;
  }
  if (subscriber.receive(*this, 0ns)) return true;
  if (mode_ == ReceiveMode::poll) {
    next_poll_ = Clock::now() + node_.job.settings.poll_period;
  } else if (node_.crowded || ++empty_polls_ % polls_per_yield == 0) {
    sched_yield();
  }
  return false;
}

}  // namespace mwbench
