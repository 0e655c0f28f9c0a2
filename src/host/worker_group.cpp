#include "host/worker_group.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>

#include "mwbench/errors.hpp"
#include "system/clock.hpp"

namespace mwbench {
namespace {

std::vector<std::string> environment_with(const Properties& additions) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!additions.contains(text.substr(0, text.find('=')))) variables.emplace_back(text);
  }
  for (const auto& [name, value] : additions) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

}  // namespace

void reserve_descriptors(std::size_t workers, std::size_t logs) {
  // For each worker its channel and what it prints, and for each log a spill file.
  const rlim_t needed = 32 + 3 * workers + logs;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max < needed) {
    throw UsageError(
        fmt::format("{} workers need {} file descriptors, but the limit is {}; raise it with ulimit -n",
                    workers, needed, limit.rlim_max));
  }
  // Not to the hard limit: brokers inherit it, and size their tables by it.
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, 2 * needed));
  setrlimit(RLIMIT_NOFILE, &limit);
}

WorkerGroup::Worker::Worker(std::string own_name, const std::string& executable,
                            const Properties& environment, int board, Pipe orders, Pipe replies)
    : name(std::move(own_name)),
      process({executable, "worker"},
              {orders.read_end.get(), replies.write_end.get(), log.descriptor(), board},
              environment_with(environment)),
      channel(std::move(replies.read_end), std::move(orders.write_end)) {}

std::string WorkerGroup::Worker::describe_end(int status) const {
  const auto last_words = log.tail();
  return fmt::format("{} {}{}{}", name, describe_exit(status), last_words.empty() ? "" : "; its log ends:\n",
                     last_words);
}

void WorkerGroup::Worker::read_reply() {
  auto received = channel.receive<Reply>();
  if (!received) {
    const auto status = process.wait(time_to_end);
    throw Failure(status ? describe_end(*status) : name + " closed its channel");
  }
  if (!received->error.empty()) throw Failure(name + ": " + received->error);
  reply = std::move(*received);
  owes_reply = false;
}

pid_t WorkerGroup::start(std::string name, const Jobs& jobs, const Properties& environment, int board) {
  const auto executable = jobs.at(0).session.options.text("executable", own_executable());
  workers_.emplace_back(std::move(name), executable, environment, board, make_pipe(), make_pipe());
  send(workers_.size() - 1, jobs);
  return workers_.back().process.pid();
}

std::vector<pid_t> WorkerGroup::processes() const {
  std::vector<pid_t> ids;
  ids.reserve(workers_.size());
  for (const auto& worker : workers_) ids.push_back(worker.process.pid());
  return ids;
}

std::string WorkerGroup::awaited() const {
  const auto silent = std::ranges::find_if(workers_, &Worker::owes_reply);
  return silent == workers_.end() ? "" : silent->name;
}

std::optional<std::vector<Reply>> WorkerGroup::replies(Duration patience) {
  if (awaited().empty()) return std::nullopt;
  std::vector<pollfd> watched;
  watched.reserve(workers_.size());
  for (const auto& worker : workers_)
    watched.push_back({worker.owes_reply ? worker.channel.input() : -1, POLLIN, 0});
  const auto limit = to_timespec(patience);
  ppoll(watched.data(), watched.size(), &limit, nullptr);
  for (std::size_t i = 0; i < watched.size(); ++i) {
    if (watched[i].revents != 0) workers_[i].read_reply();
  }
  if (!awaited().empty()) return std::nullopt;
  std::vector<Reply> all;
  all.reserve(workers_.size());
  for (auto& worker : workers_) all.push_back(std::move(worker.reply));
  return all;
}

std::optional<std::string> WorkerGroup::casualty() {
  for (auto& worker : workers_) {
    const auto status = worker.process.wait(is_ending(worker.process.pid()) ? time_to_end : 0ns);
    if (status && WIFSIGNALED(*status)) return worker.describe_end(*status);
    if (!status && is_stopped(worker.process.pid())) return worker.name + " is frozen by a stop signal";
  }
  return std::nullopt;
}

void WorkerGroup::dismiss(Duration patience) {
  for (auto& worker : workers_) worker.channel.close_output();
  const auto deadline = Clock::now() + patience;
  for (auto& worker : workers_) {
    if (!worker.process.wait(deadline - Clock::now())) worker.process.kill();
  }
  for (auto& worker : workers_) worker.process.wait(5s);
}

std::string WorkerGroup::logs() const {
  std::string text;
  for (const auto& worker : workers_) {
    const auto printed = worker.log.tail(longest_log / workers_.size() + 4096);
    if (!printed.empty()) text += fmt::format("--- {}\n{}\n", worker.name, printed);
  }
  return text;
}

}  // namespace mwbench
