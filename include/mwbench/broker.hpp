#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mwbench/options.hpp"

namespace mwbench {

/// Letters and digits, made for one run.
struct Login {
  std::string user;
  std::string password;
};

/// What a recipe starts its broker with. Everything started here is killed, and the folder removed,
/// when the run ends, however it ends.
class BrokerHost {
 public:
  /// A private temporary folder, which is also the programs' working directory and HOME.
  virtual std::string folder() const = 0;
  /// Writes a file in the folder and returns its full path.
  virtual std::string write(std::string_view name, std::string_view content) = 0;
  /// Where clients connect: 127.0.0.1, unless the user named an IPv4 address for the broker.
  virtual std::string address() const = 0;
  /// With such an address, the only login that the broker may accept. Keep it out of command lines, and
  /// give the broker a hash of the password where it takes one.
  virtual std::optional<Login> login() const = 0;
  /// A TCP port that is free on `address`.
  virtual std::uint16_t free_port() = 0;
  /// Starts a program that stays in the foreground. Besides `environment` it gets only PATH, HOME,
  /// TMPDIR and LANG. Its output goes to the broker's log.
  virtual void spawn(const std::vector<std::string>& command, const Properties& environment) = 0;
  /// These throw a Failure with the end of the log if a program exits or a minute passes. The port is one
  /// of `address`.
  virtual void wait_for_port(std::uint16_t port) = 0;
  virtual void wait_for_log(std::string_view text) = 0;
  /// All that the programs have printed so far.
  virtual std::string log() const = 0;

 protected:
  ~BrokerHost() = default;
};

struct StartedBroker {
  /// Becomes the transport's `url` option, so it holds any login.
  std::string url;
  /// Such as "Mosquitto 2.0.11".
  std::string version;
  /// What differs from the broker's defaults, without ports and paths.
  Properties settings;
};

/// How to start a private broker that listens on BrokerHost::address only. It starts at ordinary priority
/// and gets the workers' for each trial. While other transports run it is frozen with SIGSTOP.
struct BrokerRecipe {
  /// Trials whose recipes have the same name share one broker. Fit for a file name.
  std::string name;
  std::function<StartedBroker(BrokerHost&)> start;
};

/// Finds a program on PATH, then in `folders`. Otherwise throws a NotInstalled that ends in `remedy`.
std::string require_program(std::string_view name, const std::vector<std::string>& folders,
                            std::string_view remedy);

}  // namespace mwbench
