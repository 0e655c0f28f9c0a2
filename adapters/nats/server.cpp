#include "server.hpp"

#include <crypt.h>
#include <fmt/format.h>

#include <memory>

#include "broker_common/recipe.hpp"
#include "mwbench/errors.hpp"

namespace mwbench::nats {
namespace {

/// By default the server refuses a message over 1 MiB, and disconnects a subscriber that is 64 MiB or
/// 10 s behind. Here the window or max_backlog bounds its queue, and `timeout` the wait.
Properties server_settings() {
  return {{"max_payload", std::to_string(private_max_payload)},
          {"max_pending", std::to_string(4ULL << 30)},
          {"write_deadline", "3600s"}};
}

Properties server_environment(bool tuned, bool confined) {
  Properties environment;
  if (tuned) environment["GOGC"] = "400";
  // After a collection one of Go's threads spins until another has run. At SCHED_FIFO on one CPU, none does.
  if (confined) environment["GOMAXPROCS"] = "1";
  return environment;
}

std::string bcrypt(const std::string& password) {
  // The lowest cost, since every worker logs in and the password is random.
  const char* salt = crypt_gensalt("$2a$", 4, nullptr, 0);
  const auto scratch = std::make_unique<crypt_data>();
  const char* hash =
      salt == nullptr ? nullptr : crypt_rn(password.c_str(), salt, scratch.get(), sizeof(crypt_data));
  if (hash == nullptr) fail_with_errno("hash the broker's password");
  return hash;
}

std::string configuration(const std::string& endpoint, const std::optional<Login>& login) {
  auto text = fmt::format("listen: \"{}\"\n", endpoint);
  for (const auto& [name, value] : server_settings()) text += fmt::format("{}: {}\n", name, value);
  if (login) {
    text += fmt::format("authorization {{ user: \"{}\", password: \"{}\" }}\n", login->user,
                        bcrypt(login->password));
  }
  return text;
}

}  // namespace

BrokerRecipe private_server(bool tuned, bool confined) {
  const auto server = require_program("nats-server", {"/usr/sbin", "/usr/local/sbin"},
                                      "install nats-server, or give url= to use a running broker");
  const auto start = [=](BrokerHost& host) {
    const auto port = host.free_port();
    const auto endpoint = fmt::format("{}:{}", host.address(), port);
    host.spawn({server, "--config", host.write("nats.conf", configuration(endpoint, host.login()))},
               server_environment(tuned, confined));
    host.wait_for_log("Server is ready");
    auto settings = server_settings();
    settings.merge(server_environment(tuned, confined));
    return StartedBroker{"nats://" + url_authority(host, port),
                         "NATS Server " + logged_version(host, "Version:"), settings};
  };
  return {fmt::format("nats-server{}{}", tuned ? "" : "-stock", confined ? "-one-cpu" : ""), start};
}

}  // namespace mwbench::nats
