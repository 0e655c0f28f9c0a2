#pragma once

#include <deque>
#include <functional>

#include "scenario/variant.hpp"
#include "system/process.hpp"
#include "worker/channel.hpp"

namespace mwbench {

/// The worker processes of one deployment. Destruction kills those that are left.
class WorkerGroup {
 public:
  /// Starts one and sends it its job. Returns its process id.
  pid_t start(const Job& job, const Variant& variant, int board);

  std::size_t size() const { return workers_.size(); }
  pid_t pid(std::size_t worker) const { return workers_[worker].process.pid(); }
  const std::string& name(std::size_t worker) const { return workers_[worker].name; }

  template <typename Order>
  void send(std::size_t worker, const Order& order) {
    workers_[worker].channel.send(order);
  }
  void proceed();

  /// Waits for a reply from each, calling `tick` every `period`; that says whether to wait on. Throws
  /// a Failure if a worker reports an error, ends, or has not answered by then.
  std::vector<Reply> gather(std::string_view activity, Duration period, const std::function<bool()>& tick);

  /// Names a worker that has crashed or is frozen, which others' errors would only follow from.
  std::optional<std::string> casualty();

  /// Ends their input, and kills those that have not exited after `patience`.
  void dismiss(Duration patience);

  /// The end of what each has printed; empty if none printed anything.
  std::string logs() const;

 private:
  struct Worker {
    Worker(const Job& job, const Variant& variant, int board, Pipe orders, Pipe replies);

    std::string name;
    /// In memory, so that passwords can be removed before anything reaches the disk.
    Descriptor log;
    ChildProcess process;
    Channel channel;

    std::string printed(std::size_t most) const;
    std::string describe_end(int status) const;
  };

  Reply read_reply(Worker& worker);

  std::deque<Worker> workers_;
};

}  // namespace mwbench
