#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// How long a process that has begun to end may take over it on a busy machine.
inline constexpr Duration time_to_end = 2s;

/// A child in a process group of its own, so that a terminal's Ctrl-C reaches only the runner.
/// Destruction kills and reaps it.
class ChildProcess {
 public:
  /// `descriptors` become the child's 0, 1, 2 and so on; it inherits no others. Without
  /// `environment` it gets this process's.
  ChildProcess(const std::vector<std::string>& command, const std::vector<int>& descriptors,
               const std::optional<std::vector<std::string>>& environment = {});
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  pid_t pid() const { return pid_; }
  /// The wait status once it has ended.
  std::optional<int> wait(Duration patience = 0ns);
  void kill();

 private:
  pid_t pid_ = 0;
  std::optional<int> status_;
};

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};
Pipe make_pipe();

/// Such as "exited with status 1" or "was killed by signal 9 (Killed)".
std::string describe_exit(int wait_status);

std::string own_executable();

/// Every process, zombies included, that descends from `ancestor`.
std::vector<pid_t> descendants_of(pid_t ancestor);

std::vector<pid_t> threads_of(pid_t process);

/// The numbered entries of a folder of /proc.
std::vector<pid_t> ids_in(const std::string& folder);

/// The fields of a /proc stat file, indexed as in proc(5); empty if the process is gone.
std::vector<std::string> stat_fields(const std::string& folder);

/// False for a kernel thread, and for a process that is gone.
bool is_user_process(pid_t process);

/// Whether it has begun to end, or is gone. A peer can see its connections break from then on, well before
/// its parent can reap it.
bool is_ending(pid_t process);

/// Whether a signal such as SIGSTOP has frozen it.
bool is_stopped(pid_t process);

}  // namespace mwbench
