#include "system/usage.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace mwbench {
namespace {

// Fields of /proc/PID/stat.
constexpr std::size_t minor_faults_field = 10;
constexpr std::size_t major_faults_field = 12;

std::string folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

/// Calls `visit` with the words of each line.
template <typename Visit>
void for_each_row(const char* file, Visit visit) {
  std::ifstream table(file);
  for (std::string line; std::getline(table, line);) {
    std::istringstream words(line);
    visit(std::vector<std::string>(std::istream_iterator<std::string>(words), {}));
  }
}

/// By the name that /proc/PID/fd gives the socket; only those that dropped something.
std::map<std::string, std::int64_t> udp_drops() {
  constexpr std::size_t inode = 9;
  constexpr std::size_t drops = 12;
  std::map<std::string, std::int64_t> found;
  for (const char* file : {"/proc/net/udp", "/proc/net/udp6"}) {
    for_each_row(file, [&](const auto& row) {
      if (row.size() == drops + 1 && row[drops] != "0")
        found["socket:[" + row[inode] + "]"] = std::stoll(row[drops]);
    });
  }
  return found;
}

Duration steal_on(const Cpus& cpus) {
  constexpr std::size_t steal = 8;
  std::int64_t ticks = 0;
  for_each_row("/proc/stat", [&](const auto& row) {
    if (row.size() > steal && row[0].starts_with("cpu") && row[0] != "cpu" &&
        contains(cpus, std::stoi(row[0].substr(3)))) {
      ticks += std::stoll(row[steal]);
    }
  });
  return ticks * Duration(1s) / sysconf(_SC_CLK_TCK);
}

/// Nothing if it has just ended.
std::optional<ThreadUsage> read_thread(const std::string& folder) {
  std::int64_t cpu = 0;
  std::int64_t waited = 0;
  std::int64_t turns = 0;
  std::ifstream(folder + "/schedstat") >> cpu >> waited >> turns;
  const auto status = read_if_present(folder + "/status");
  if (status.empty()) return std::nullopt;
  return ThreadUsage{Duration(cpu), Duration(waited), turns,
                     number_after("nonvoluntary_ctxt_switches:", status)};
}

}  // namespace

Duration cpu_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return to_duration(time);
}

void reset_peak_memory(pid_t process) { std::ofstream(folder_of(process) + "/clear_refs") << "5"; }

Census::Census(const std::vector<pid_t>& processes, const Cpus& cpus) : cpus_(cpus), steal_(steal_on(cpus)) {
  const auto drops = udp_drops();
  for (const pid_t process : ids_in("/proc")) others_[process] = cpu_time_of(process);
  others_.erase(getpid());
  others_.erase(getppid());
  for (const pid_t process : processes) {
    others_.erase(process);
    watched_.push_back(read_counters(process, drops));
  }
  taken_ = Clock::now();
}

Census::Counters Census::read_counters(pid_t process,
                                       const std::map<std::string, std::int64_t>& drops_by_socket) {
  const auto folder = folder_of(process);
  const auto stat = stat_fields(folder);
  if (stat.empty()) return {};
  Counters counters{{.cpu = cpu_time_of(process),
                     .minor_faults = std::stoll(stat[minor_faults_field]),
                     .major_faults = std::stoll(stat[major_faults_field]),
                     .max_rss_bytes = 1024 * number_after("VmHWM:", read_if_present(folder + "/status"))}};
  for (const pid_t thread : threads_of(process)) {
    if (const auto usage = read_thread(folder + "/task/" + std::to_string(thread)))
      counters.threads[thread] = *usage;
  }
  if (drops_by_socket.empty()) return counters;
  for (const int descriptor : ids_in(folder + "/fd")) {
    std::error_code closed;
    const auto target = std::filesystem::read_symlink(folder + "/fd/" + std::to_string(descriptor), closed);
    if (const auto drops = drops_by_socket.find(target); drops != drops_by_socket.end()) {
      counters.process.udp_drops += drops->second;
    }
  }
  return counters;
}

Usage Census::since(const Census& earlier) const {
  Usage usage{.window = taken_ - earlier.taken_,
              .steal = steal_ - earlier.steal_,
              .neighbour = busiest_since(earlier)};
  for (std::size_t i = 0; i < watched_.size(); ++i) {
    auto& process = usage.processes.emplace_back(watched_[i].process);
    if (watched_[i].threads.empty()) continue;
    auto before = earlier.watched_[i];
    process.cpu -= before.process.cpu;
    process.minor_faults -= before.process.minor_faults;
    process.major_faults -= before.process.major_faults;
    // A socket that was closed takes its count with it.
    process.udp_drops -= std::min(process.udp_drops, before.process.udp_drops);
    for (const auto& [id, now] : watched_[i].threads) {
      const auto& then = before.threads[id];
      const ThreadUsage thread{now.cpu - then.cpu, now.waited - then.waited, now.turns - then.turns,
                               now.involuntary_switches - then.involuntary_switches};
      process.involuntary_switches += thread.involuntary_switches;
      if (thread.waited > process.most_delayed.waited) process.most_delayed = thread;
    }
  }
  return usage;
}

std::optional<Neighbour> Census::busiest_since(const Census& earlier) const {
  std::optional<Neighbour> busiest;
  for (const auto& [process, total] : others_) {
    const auto before = earlier.others_.find(process);
    const auto cpu = total - (before == earlier.others_.end() ? 0ns : before->second);
    if (cpu <= (busiest ? busiest->cpu : 0ns)) continue;
    const auto scheduling = scheduling_of(process);
    // Kernel threads do the run's own network and memory work.
    if (!scheduling || !overlap(scheduling->cpus, cpus_) || !is_user_process(process)) continue;
    auto name = read_if_present(folder_of(process) + "/comm");
    busiest = {name.substr(0, name.find('\n')), process, cpu};
  }
  return busiest;
}

}  // namespace mwbench
