#include "system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>
#include <thread>

#include "mwbench/errors.hpp"
#include "system/files.hpp"

namespace mwbench {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const auto& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

/// The kernel's PF_ flags; nothing if the process is gone.
std::optional<unsigned long> flags_of(pid_t process) {
  constexpr std::size_t flags_field = 9;
  const auto fields = stat_fields("/proc/" + std::to_string(process));
  return fields.empty() ? std::nullopt : std::optional(std::stoul(fields[flags_field]));
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command, const std::vector<int>& descriptors,
                           const std::optional<std::vector<std::string>>& environment) {
  // If whoever started this process ignores it, the kernel would discard every wait status.
  std::signal(SIGCHLD, SIG_DFL);
  const int count = static_cast<int>(descriptors.size());
  // Copies above the targets, so that placing one never overwrites another's source.
  std::vector<Descriptor> sources;
  sources.reserve(descriptors.size());
  for (const int source : descriptors) {
    sources.emplace_back(checked(fcntl(source, F_DUPFD_CLOEXEC, count), "copy a file descriptor"));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; target < count; ++target) {
    posix_spawn_file_actions_adddup2(&actions, sources[target].get(), target);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error =
      posix_spawn(&pid_, command.front().c_str(), &actions, &attributes, pointers_to(command).data(),
                  environment ? pointers_to(*environment).data() : environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) fail_with_errno("start " + command.front());
}

ChildProcess::~ChildProcess() {
  kill();
  // Not for ever: a launcher under sudo cannot be killed.
  wait(time_to_end);
}

std::optional<int> ChildProcess::wait(Duration patience) {
  const auto deadline = Clock::now() + patience;
  while (!status_) {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = status;
    } else if (Clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(500us);
    }
  }
  return status_;
}

void ChildProcess::kill() {
  if (!status_) ::kill(-pid_, SIGKILL);
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::string describe_exit(int wait_status) {
  if (WIFEXITED(wait_status)) return "exited with status " + std::to_string(WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  return "was killed by signal " + std::to_string(signal) + " (" + strsignal(signal) + ")";
}

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<pid_t> ids_in(const std::string& folder) {
  std::vector<pid_t> ids;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
    const auto name = entry->path().filename().string();
    if (std::isdigit(name.front()) != 0) ids.push_back(std::stoi(name));
  }
  return ids;
}

std::vector<std::string> stat_fields(const std::string& folder) {
  const auto line = read_if_present(folder + "/stat");
  // The name can hold spaces and brackets.
  const auto name_end = line.rfind(')');
  if (name_end == std::string::npos) return {};
  std::vector<std::string> fields(3);
  std::istringstream rest(line.substr(name_end + 1));
  for (std::string field; rest >> field;) fields.push_back(field);
  return fields;
}

std::vector<pid_t> descendants_of(pid_t ancestor) {
  constexpr std::size_t parent_field = 4;
  std::map<pid_t, std::vector<pid_t>> children;
  for (const pid_t process : ids_in("/proc")) {
    const auto fields = stat_fields("/proc/" + std::to_string(process));
    if (!fields.empty()) children[std::stoi(fields[parent_field])].push_back(process);
  }
  auto found = children[ancestor];
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto& next = children[found[i]];
    found.insert(found.end(), next.begin(), next.end());
  }
  return found;
}

std::vector<pid_t> threads_of(pid_t process) { return ids_in("/proc/" + std::to_string(process) + "/task"); }

bool is_user_process(pid_t process) {
  constexpr unsigned long kernel_thread = 0x200000;
  return (flags_of(process).value_or(kernel_thread) & kernel_thread) == 0;
}

bool is_ending(pid_t process) {
  constexpr unsigned long exiting = 0x4;
  return (flags_of(process).value_or(exiting) & exiting) != 0;
}

bool is_stopped(pid_t process) {
  constexpr std::size_t state_field = 3;
  const auto fields = stat_fields("/proc/" + std::to_string(process));
  return !fields.empty() && fields[state_field] == "T";
}

}  // namespace mwbench
