#include "worker/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>

#include "mwbench/allocator.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "worker/channel.hpp"
#include "worker/role.hpp"

namespace mwbench {
namespace {

/// Takes the channel off the standard streams, where libraries print and read.
Channel claim_channel() {
  const auto copy = [](int stream) {
    return Descriptor(
        checked(fcntl(stream, F_DUPFD_CLOEXEC, board_descriptor + 1), "copy a standard stream"));
  };
  Channel channel(copy(STDIN_FILENO), copy(STDOUT_FILENO));
  dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return channel;
}

class Worker {
 public:
  Worker(Channel& channel, const Job& job) : channel_(channel), node_(job, board_descriptor) {}

  /// Answers each order in turn, until the runner has none or something fails.
  void serve(const Adapter& adapter) {
    try {
      follow_orders(adapter);
    } catch (const std::exception& error) {
      node_.fail(error.what());
      channel_.send(Reply{.error = node_.failure()});
    }
    // Closing can hang too.
    node_.dead_man.feed(Clock::now());
  }

 private:
  void follow_orders(const Adapter& adapter) {
    const auto& job = node_.job;
    node_.dead_man.feed(Clock::now());
    role_ = job.subscriber ? make_subscriber_role(node_) : make_publisher_role(node_);
    // Before the library starts, so that its threads inherit it. The runner reads back what holds.
    set_priority(0, job.settings.priority);
    if (job.session.options.tuned()) keep_freed_memory();
    transport_ = adapter.open(job.session);
    const auto peers = answer<Peers>({.addresses = role_->bind(*transport_)});
    if (!peers) return;

    role_->connect(*transport_, *peers);
    node_.crowded = job.shares_core || threads_of(getpid()).size() > 1 || job.has_reply_threads();
    if (!answer<Channel::Proceed>({.library = adapter.library,
                                   .effective = transport_->describe(),
                                   .memory_locked = lock_memory()})) {
      return;
    }

    if (!answer<Channel::Proceed>({.accounts = role_->run()})) return;
    role_->close_subscribers();
    answer<Channel::Proceed>({});
  }

  /// Sends the reply, with any failure, and waits for the next order.
  template <typename Order>
  std::optional<Order> answer(Reply reply) {
    reply.error = node_.failure();
    channel_.send(reply);
    node_.dead_man.disarm();
    auto order = channel_.receive<Order>();
    node_.dead_man.feed(Clock::now());
    return order;
  }

  Channel& channel_;
  Node node_;
  std::unique_ptr<Transport> transport_;
  std::unique_ptr<Role> role_;
};

}  // namespace

int work(const Registry& registry) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Without real-time priority the kernel would otherwise let each sleep run 50 µs over.
  prctl(PR_SET_TIMERSLACK, 1);
  auto channel = claim_channel();
  try {
    const auto job = channel.receive<Job>();
    if (!job) return 1;
    // Before any memory is touched, so that it lies near this core.
    if (!job->cpus.empty()) set_cpus(0, job->cpus);
    Worker(channel, *job).serve(registry.named(job->transport));
    return 0;
  } catch (const std::exception& error) {
    channel.send(Reply{.error = error.what()});
    throw;
  }
}

}  // namespace mwbench
