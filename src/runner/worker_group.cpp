#include "runner/worker_group.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "mwbench/shared_memory.hpp"
#include "scenario/text.hpp"

namespace mwbench {
namespace {

std::string name_of(const Job& job) {
  const auto pair = job.settings.pairs > 1 ? fmt::format(" of pair {}", job.pair) : "";
  return job.subscriber ? fmt::format("subscriber {}{}", *job.subscriber, pair) : "the publisher" + pair;
}

std::vector<std::string> environment_for(const Variant& variant) {
  std::vector<std::string> variables;
  const bool own_libraries = variant.options.has("library_path");
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!own_libraries || !std::string_view(*variable).starts_with("LD_LIBRARY_PATH="))
      variables.emplace_back(*variable);
  }
  if (own_libraries) variables.push_back("LD_LIBRARY_PATH=" + variant.options.text("library_path"));
  return variables;
}

}  // namespace

WorkerGroup::Worker::Worker(const Job& job, const Variant& variant, int board, Pipe orders, Pipe replies)
    : name(name_of(job)),
      log(make_shared_memory(0)),
      process({variant.options.text("executable", own_executable()), "worker"},
              {orders.read_end.get(), replies.write_end.get(), log.get(), board}, environment_for(variant)),
      channel(std::move(replies.read_end), std::move(orders.write_end)) {}

std::string WorkerGroup::Worker::printed(std::size_t most) const {
  const auto size = static_cast<std::size_t>(std::max<off_t>(0, lseek(log.get(), 0, SEEK_END)));
  std::string text(std::min(size, most), '\0');
  if (pread(log.get(), text.data(), text.size(), static_cast<off_t>(size - text.size())) < 0) return {};
  // Whole lines only: a password that was cut in two would not be recognised.
  if (size > most) text.erase(0, text.find('\n'));
  return std::string(trimmed(text));
}

std::string WorkerGroup::Worker::describe_end(int status) const {
  const auto last_words = printed(600);
  return fmt::format("{} {}{}{}", name, describe_exit(status), last_words.empty() ? "" : "; its log ends:\n",
                     last_words);
}

pid_t WorkerGroup::start(const Job& job, const Variant& variant, int board) {
  auto& worker = workers_.emplace_back(job, variant, board, make_pipe(), make_pipe());
  worker.channel.send(job);
  return worker.process.pid();
}

void WorkerGroup::proceed() {
  for (auto& worker : workers_) worker.channel.send(Channel::Proceed{});
}

Reply WorkerGroup::read_reply(Worker& worker) {
  auto reply = worker.channel.receive<Reply>();
  if (!reply) {
    const auto status = worker.process.wait(1s);
    throw Failure(status ? worker.describe_end(*status) : worker.name + " closed its channel");
  }
  if (!reply->error.empty()) throw Failure(worker.name + ": " + reply->error);
  return std::move(*reply);
}

std::vector<Reply> WorkerGroup::gather(std::string_view activity, Duration period,
                                       const std::function<bool()>& tick) {
  std::vector<Reply> replies(size());
  std::vector<pollfd> awaited;
  awaited.reserve(size());
  for (const auto& worker : workers_) awaited.push_back({worker.channel.input(), POLLIN, 0});
  for (auto left = size(); left > 0;) {
    const bool patient = tick();
    poll(awaited.data(), awaited.size(), patient ? static_cast<int>(period / 1ms) : 0);
    for (std::size_t i = 0; i < size(); ++i) {
      if (std::exchange(awaited[i].revents, 0) == 0) continue;
      replies[i] = read_reply(workers_[i]);
      awaited[i].fd = -1;
      --left;
    }
    if (!patient && left > 0) {
      const auto silent = std::ranges::find_if(awaited, [](const pollfd& entry) { return entry.fd >= 0; });
      throw Failure(fmt::format("{} stopped responding while {}", name(silent - awaited.begin()), activity));
    }
  }
  return replies;
}

std::optional<std::string> WorkerGroup::casualty() {
  for (auto& worker : workers_) {
    const auto status = worker.process.wait();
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
    const auto printed = worker.printed(1 << 20);
    if (!printed.empty()) text += fmt::format("--- {}\n{}\n", worker.name, printed);
  }
  return text;
}

}  // namespace mwbench
