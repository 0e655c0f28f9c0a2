#include "worker/worker.hpp"

#include <sys/prctl.h>

#include <csignal>
#include <deque>
#include <thread>

#include "mwbench/allocator.hpp"
#include "system/process.hpp"
#include "worker/channel.hpp"
#include "worker/role.hpp"

namespace mwbench {
namespace {

class Worker {
 public:
  Worker(Channel& channel, const Jobs& jobs) : channel_(channel) {
    for (const auto& job : jobs) nodes_.emplace_back(job, board_descriptor);
  }

  /// Answers each order in turn, until there is none or something fails.
  void serve(const Adapter& adapter) {
    try {
      follow_orders(adapter);
    } catch (const std::exception& error) {
      nodes_.front().fail(error.what());
      channel_.send(Reply{.error = failure(false)});
    }
    // Closing can hang too.
    nodes_.front().dead_man.feed(Clock::now());
  }

 private:
  void follow_orders(const Adapter& adapter) {
    const auto& job = nodes_.front().job;
    nodes_.front().dead_man.feed(Clock::now());
    for (auto& node : nodes_) {
      roles_.push_back(job.seat.subscribes ? make_subscriber_role(node) : make_publisher_role(node));
    }
    // Before the library starts, so that its threads inherit it. The host reads back what holds.
    set_priority(0, job.settings.priority);
    if (job.session.options.tuned()) keep_freed_memory();
    transport_ = adapter.open(job.session);
    Reply bound;
    for (const auto& role : roles_) bound.addresses.push_back(role->bind(*transport_));
    const auto peers = answer<Peers>(bound);
    if (!peers) return;

    for (std::size_t i = 0; i < roles_.size(); ++i) roles_[i]->connect(*transport_, peers->addresses.at(i));
    const bool crowded = job.shares_core || nodes_.size() > 1 || threads_of(getpid()).size() > 1;
    for (auto& node : nodes_) node.crowded = crowded || node.job.has_reply_threads();
    std::optional<Accountant> accountant;
    if (!peers->processes.empty()) accountant.emplace(peers->processes, peers->cpus, job.sizes.size());
    if (!answer<Proceed>({.library = adapter.library,
                          .effective = transport_->describe(),
                          .memory_locked = lock_memory()})) {
      return;
    }

    run_streams(accountant ? &*accountant : nullptr);
    if (!answer<Proceed>({.accounts = accountant ? accountant->accounts() : std::nullopt}, true)) return;
    for (const auto& role : roles_) role->close_subscribers();
    answer<Proceed>({});
  }

  /// Each in a thread of its own, the first in this one.
  void run_streams(Accountant* accountant) {
    const auto run = [&](std::size_t stream) {
      try {
        roles_[stream]->run(stream == 0 ? accountant : nullptr);
      } catch (const std::exception& error) {
        nodes_[stream].fail(error.what());
      }
    };
    std::vector<std::jthread> threads;
    for (std::size_t stream = 1; stream < roles_.size(); ++stream) threads.emplace_back(run, stream);
    run(0);
  }

  std::string failure(bool name_the_stream) const {
    for (const auto& node : nodes_) {
      const auto cause = node.failure();
      if (cause.empty()) continue;
      return name_the_stream && node.job.settings.streams > 1
                 ? "stream " + node.job.stream_name + ": " + cause
                 : cause;
    }
    return "";
  }

  /// Sends the reply, with any failure, and waits for the next order.
  template <typename Order>
  std::optional<Order> answer(Reply reply, bool streams_ran = false) {
    reply.error = failure(streams_ran);
    channel_.send(reply);
    for (auto& node : nodes_) node.dead_man.disarm();
    auto order = channel_.receive<Order>();
    nodes_.front().dead_man.feed(Clock::now());
    return order;
  }

  Channel& channel_;
  std::deque<Node> nodes_;
  std::unique_ptr<Transport> transport_;
  std::vector<std::unique_ptr<Role>> roles_;
};

}  // namespace

int work(const Registry& registry) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Without real-time priority the kernel would otherwise let each sleep run 50 µs over.
  prctl(PR_SET_TIMERSLACK, 1);
  auto channel = Channel::from_standard_streams();
  try {
    const auto jobs = channel.receive<Jobs>();
    if (!jobs) return 1;
    const auto& job = jobs->at(0);
    // Before any memory is touched, so that it lies near this core.
    if (!job.cpus.empty()) set_cpus(0, job.cpus);
    Worker(channel, *jobs).serve(registry.named(job.transport));
    return 0;
  } catch (const std::exception& error) {
    channel.send(Reply{.error = error.what()});
    throw;
  }
}

}  // namespace mwbench
