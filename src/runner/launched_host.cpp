#include "runner/launched_host.hpp"

#include <fmt/format.h>

#include "scenario/units.hpp"

namespace mwbench {
namespace {

/// For a login, or a place in a scheduler's queue.
constexpr Duration launch_allowance = 20s;

std::vector<std::string> command_for(const HostChoice& choice) {
  const auto executable = choice.executable.empty() ? own_executable() : choice.executable;
  // ssh hands its arguments to a shell and other launchers do not, so no quoting would suit them all.
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 ||
           std::string_view("/._+-~@:,").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(executable, plain) || executable.starts_with('-')) {
    throw UsageError(
        fmt::format("a remote shell could misread the path \"{}\"; link mwbench to a path without "
                    "spaces or special characters, and name that with --remote-executable",
                    executable));
  }
  return {"/bin/sh", "-c", choice.launcher + " \"$@\"", "launcher", executable, "host"};
}

}  // namespace

LaunchedHost::LaunchedHost(const HostChoice& choice, Duration longest_silence, Pipe orders, Pipe answers)
    : name_(choice.name),
      longest_silence_(longest_silence),
      launcher_(command_for(choice), {orders.read_end.get(), answers.write_end.get(), log_.descriptor()}),
      link_(std::in_place, Channel(std::move(answers.read_end), std::move(orders.write_end)),
            longest_silence + launch_allowance) {}

LaunchedHost::~LaunchedHost() {
  link_.reset();
  // Time to end its brokers.
  if (answering_) launcher_.wait(15s);
}

Answer LaunchedHost::carry_out(const Order& order, const Meanwhile& meanwhile) {
  if (!link_) throw HostLost(name_ + " is lost");
  std::optional<Answer> answer;
  try {
    // A launcher that ended before it took the first order may still have said why.
    if (link_->send(order) || !answering_) answer = link_->receive<Answer>(meanwhile);
  } catch (const Failure& error) {
    lose(fmt::format("answered wrongly: {}, or a login script prints on standard output", error.what()));
  } catch (...) {
    // Its answer would be taken for that of the next order.
    link_.reset();
    throw;
  }
  if (!answer) lose(why_no_answer());
  if (!std::exchange(answering_, true)) link_->limit_silence(longest_silence_);
  if (const auto* refusal = std::get_if<Refusal>(&*answer)) throw Failure(refusal->cause);
  return std::move(*answer);
}

std::string LaunchedHost::why_no_answer() {
  const bool closed = link_->closed(200ms);
  link_.reset();
  if (const auto status = launcher_.wait(closed ? time_to_end : 0ns)) {
    return "is gone: its launcher " + describe_exit(*status);
  }
  const auto allowance = std::exchange(answering_, false) ? 0ns : launch_allowance;
  return closed ? "closed its channel" : "did not answer for " + format_time(longest_silence_ + allowance);
}

void LaunchedHost::lose(const std::string& cause) {
  link_.reset();
  const auto last_words = log_.tail();
  throw HostLost(
      fmt::format("{} {}{}{}", name_, cause, last_words.empty() ? "" : "; it printed:\n", last_words));
}

}  // namespace mwbench
