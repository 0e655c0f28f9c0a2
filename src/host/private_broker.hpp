#pragma once

#include <filesystem>
#include <list>

#include "mwbench/broker.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace mwbench {

/// A running private broker. Destruction ends it.
class PrivateBroker final : private BrokerHost {
 public:
  /// Returns once the broker is ready. `executable` is mwbench, which keeps its programs.
  /// `while_waiting` is called every few milliseconds, and can throw to give up.
  PrivateBroker(
      const BrokerRecipe& recipe, std::string executable, std::filesystem::path log_file,
      std::function<void()> while_waiting = [] {}, std::string address = "127.0.0.1");

  const StartedBroker& started() const { return started_; }
  std::optional<Login> login() const override { return login_; }
  /// Waits up to `patience` for it to end.
  bool alive(Duration patience = 0ns);
  /// Without helpers that have ended and were not reaped, which would pass for a broker that is ending.
  std::vector<pid_t> processes() const;
  std::string log_tail() const { return tail_of(log_file_); }

 private:
  class Keeper {
   public:
    Keeper(const std::vector<std::string>& command, const std::vector<std::string>& environment, int log);
    ~Keeper();

    Pipe lifeline;
    ChildProcess process;
  };

  std::string folder() const override { return folder_.path(); }
  std::string write(std::string_view name, std::string_view content) override;
  std::string address() const override { return address_; }
  std::uint16_t free_port() override;
  void spawn(const std::vector<std::string>& command, const Properties& environment) override;
  void wait_for_port(std::uint16_t port) override;
  void wait_for_log(std::string_view text) override;
  std::string log() const override { return read_if_present(log_file_).substr(earlier_log_bytes_); }
  void wait_until(const std::function<bool()>& ready);

  std::string name_;
  std::string executable_;
  std::filesystem::path log_file_;
  /// A restarted broker appends to the same log.
  std::size_t earlier_log_bytes_;
  std::function<void()> while_waiting_;
  std::string address_;
  std::optional<Login> login_;
  TempDir folder_;
  std::vector<std::uint16_t> ports_;
  std::list<Keeper> keepers_;
  StartedBroker started_;
};

}  // namespace mwbench
