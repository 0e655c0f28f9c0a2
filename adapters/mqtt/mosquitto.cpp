#include "mosquitto.hpp"

#include <fmt/format.h>

#include "broker_common/recipe.hpp"
#include "mwbench/allocator.hpp"

namespace mwbench {
namespace {

Properties server_settings(bool tuned) {
  // By default Mosquitto acknowledges, and then drops, what a subscriber is over 1,000 messages
  // behind on. Here max_backlog bounds the queue. Some 2.0 releases mishandle 0 for "no limit".
  Properties settings{{"max_queued_messages", "2000000000"}};
  if (tuned) {
    settings.insert({{"set_tcp_nodelay", "true"}, {"max_inflight_messages", "1000"}, {"sys_interval", "0"}});
  }
  return settings;
}

Properties server_environment(bool tuned) {
  if (!tuned) return {};
  return {{"MALLOC_MMAP_THRESHOLD_", std::to_string(malloc_mmap_threshold)},
          {"MALLOC_TRIM_THRESHOLD_", std::to_string(malloc_trim_threshold)}};
}

/// A line as mosquitto_passwd -H sha512 writes it.
std::string password_entry(const Login& login) {
  const auto hash = digest("SHA512", login.password + std::string(fixed_salt));
  return fmt::format("{}:$6${}${}\n", login.user, base64(fixed_salt), base64(hash));
}

std::string configuration(BrokerHost& host, std::uint16_t port, const Properties& settings) {
  const auto login = host.login();
  // Started by root it would change user, and so lose the signal that ends it with its parent.
  auto text = fmt::format("listener {} {}\nallow_anonymous {}\nuser root\n", port, host.address(), !login);
  if (login) text += fmt::format("password_file {}\n", host.write("passwords", password_entry(*login)));
  for (const auto& [name, value] : settings) text += fmt::format("{} {}\n", name, value);
  return text;
}

}  // namespace

BrokerRecipe mosquitto_server(bool tuned) {
  const auto server = require_program("mosquitto", {"/usr/sbin", "/usr/local/sbin"},
                                      "install mosquitto, or give url= to use a running broker");
  const auto start = [=](BrokerHost& host) {
    const auto port = host.free_port();
    auto settings = server_settings(tuned);
    host.spawn({server, "-c", host.write("mosquitto.conf", configuration(host, port, settings))},
               server_environment(tuned));
    settings.merge(server_environment(tuned));
    host.wait_for_log(" running");
    return StartedBroker{"tcp://" + url_authority(host, port),
                         "Mosquitto " + logged_version(host, "mosquitto version "), settings};
  };
  return {tuned ? "mosquitto" : "mosquitto-stock", start};
}

}  // namespace mwbench
