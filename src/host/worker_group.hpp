#pragma once

#include <deque>

#include "host/captured_output.hpp"
#include "system/process.hpp"
#include "worker/channel.hpp"
#include "worker/job.hpp"

namespace mwbench {

/// Raises the limit on open files as far as a host's workers and logs need. Throws a UsageError if it cannot.
void reserve_descriptors(std::size_t workers, std::size_t logs);

/// A host's worker processes in one deployment. Destruction kills those that are left.
class WorkerGroup {
 public:
  /// Starts one and sends it its jobs. `environment` is added to this process's. Returns its process id.
  pid_t start(std::string name, const Jobs& jobs, const Properties& environment, int board);

  std::vector<pid_t> processes() const;
  const std::string& name(std::size_t worker) const { return workers_[worker].name; }

  template <typename Order>
  void send(std::size_t worker, const Order& order) {
    workers_[worker].owes_reply = true;
    workers_[worker].channel.send(order);
  }

  /// Waits about `patience`. Once the last has answered its order, it returns all replies. Throws a
  /// Failure if a worker reports an error or ends.
  std::optional<std::vector<Reply>> replies(Duration patience);
  /// The name of one that has yet to answer; empty if none has.
  std::string awaited() const;

  /// Names a worker that has crashed or is frozen, which others' errors would only follow from.
  std::optional<std::string> casualty();

  /// Ends their input, and kills those that have not exited after `patience`.
  void dismiss(Duration patience);

  /// The end of what each has printed; empty if none printed anything.
  std::string logs() const;

 private:
  struct Worker {
    Worker(std::string own_name, const std::string& executable, const Properties& environment, int board,
           Pipe orders, Pipe replies);

    std::string name;
    CapturedOutput log;
    ChildProcess process;
    Channel channel;
    bool owes_reply = false;
    Reply reply;

    void read_reply();
    std::string describe_end(int status) const;
  };

  std::deque<Worker> workers_;
};

}  // namespace mwbench
