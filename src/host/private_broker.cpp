#include "host/private_broker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <thread>

#include "mwbench/socket.hpp"

namespace mwbench {

namespace {

std::string fresh_password() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace

PrivateBroker::Keeper::Keeper(const std::vector<std::string>& command,
                              const std::vector<std::string>& environment, int log)
    : lifeline(make_pipe()), process(command, {lifeline.read_end.get(), log, log}, environment) {}

PrivateBroker::Keeper::~Keeper() {
  lifeline = {};
  process.wait(10s);
}

PrivateBroker::PrivateBroker(const BrokerRecipe& recipe, std::string executable,
                             std::filesystem::path log_file, std::function<void()> while_waiting,
                             std::string address)
    : name_(recipe.name),
      executable_(std::move(executable)),
      log_file_(std::move(log_file)),
      earlier_log_bytes_(read_if_present(log_file_).size()),
      while_waiting_(std::move(while_waiting)),
      address_(std::move(address)) {
  if (address_ != "127.0.0.1") login_ = {"mwbench", fresh_password()};
  started_ = recipe.start(*this);
}

bool PrivateBroker::alive(Duration patience) {
  const auto deadline = Clock::now() + patience;
  while (std::ranges::none_of(keepers_, [](Keeper& keeper) { return keeper.process.wait().has_value(); })) {
    if (Clock::now() >= deadline) return true;
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

std::vector<pid_t> PrivateBroker::processes() const {
  std::vector<pid_t> all;
  for (const auto& keeper : keepers_) {
    const auto kept = descendants_of(keeper.process.pid());
    all.insert(all.end(), kept.begin(), kept.end());
  }
  std::erase_if(all, is_ending);
  return all;
}

std::string PrivateBroker::write(std::string_view name, std::string_view content) {
  const auto file = folder_.path() / name;
  std::filesystem::create_directories(file.parent_path());
  replace_file(file, content);
  return file;
}

std::uint16_t PrivateBroker::free_port() {
  while (true) {
    const auto port = local_port(bind_socket(address_, SOCK_STREAM).get());
    if (std::ranges::count(ports_, port) == 0) return ports_.emplace_back(port);
  }
}

void PrivateBroker::spawn(const std::vector<std::string>& command, const Properties& environment) {
  const char* path = std::getenv("PATH");
  auto variables = environment;
  variables.insert({{"PATH", std::string(path == nullptr ? "" : path) + ":/usr/bin:/bin"},
                    {"HOME", folder()},
                    {"TMPDIR", folder()},
                    {"LANG", "C.UTF-8"}});
  std::vector<std::string> assignments;
  for (const auto& [name, value] : variables) assignments.emplace_back(name).append("=").append(value);
  std::vector<std::string> kept{executable_, "keep", folder()};
  kept.insert(kept.end(), command.begin(), command.end());
  keepers_.emplace_front(kept, assignments, open_file(log_file_, O_WRONLY | O_CREAT | O_APPEND).get());
}

void PrivateBroker::wait_for_port(std::uint16_t port) {
  wait_until([&] {
    try {
      return static_cast<bool>(connect_socket(address_, port, SOCK_STREAM));
    } catch (const Failure&) {
      return false;
    }
  });
}

void PrivateBroker::wait_for_log(std::string_view text) {
  wait_until([&] { return log().find(text) != std::string::npos; });
}

void PrivateBroker::wait_until(const std::function<bool()>& ready) {
  const auto deadline = Clock::now() + 60s;
  while (!ready()) {
    if (!alive()) throw Failure("the broker " + name_ + " ended while starting:\n" + log_tail());
    if (Clock::now() > deadline)
      throw Failure("the broker " + name_ + " did not start in 60 s:\n" + log_tail());
    while_waiting_();
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace mwbench
