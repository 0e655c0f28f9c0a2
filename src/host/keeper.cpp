#include "host/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "mwbench/errors.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace mwbench {
namespace {

Descriptor watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(checked(signalfd(-1, &signals, SFD_CLOEXEC), "watch signals"));
}

/// Returns when the runner is gone, a signal asks to stop, or the program has ended.
void wait_for_end(ChildProcess& program, int signals) {
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}}};
  while (!program.wait()) {
    poll(watched.data(), watched.size(), -1);
    signalfd_siginfo signal{};
    if (watched[0].revents != 0) return;
    if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD) return;
  }
}

// A private broker holds nothing worth saving, and only SIGKILL also ends a frozen one.
void kill_descendants(ChildProcess& program) {
  program.kill();
  program.wait(5s);
  for (auto left = descendants_of(getpid()); !left.empty(); left = descendants_of(getpid())) {
    for (const pid_t process : left) kill(process, SIGKILL);
    waitpid(-1, nullptr, 0);
  }
}

}  // namespace

int keep(const std::string& folder, const std::vector<std::string>& command) {
  // So that `killall -9 mwbench` spares the one process that can still end the broker.
  prctl(PR_SET_NAME, "broker-keeper");
  // Orphans of the program become children of this process, and so can be found.
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
  const auto signals = watch_signals();
  std::filesystem::current_path(folder);
  ChildProcess program(command, {open_file("/dev/null", O_RDONLY).get(), STDOUT_FILENO, STDERR_FILENO});

  wait_for_end(program, signals.get());
  const auto status = program.wait();
  if (status) std::fprintf(stderr, "%s %s\n", command.front().c_str(), describe_exit(*status).c_str());
  kill_descendants(program);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  return status ? 1 : 0;
}

}  // namespace mwbench
