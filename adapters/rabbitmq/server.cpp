#include "server.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "broker_common/recipe.hpp"
#include "mwbench/socket.hpp"

namespace mwbench {
namespace {

constexpr auto remedy = "install rabbitmq-server, or give url= to use a running broker";

// RabbitMQ 3.10's syslog client opens a UDP socket on every interface, even when it is not used.
constexpr auto loopback_only =
    "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} "
    "-syslog protocol {rfc3164,udp,[{ip,{127,0,0,1}}]}";

std::string find_server() {
  // Packages put a wrapper on PATH that switches to the user rabbitmq, or refuses to run.
  constexpr auto unwrapped = "/usr/lib/rabbitmq/bin/rabbitmq-server";
  return ::access(unwrapped, X_OK) == 0 ? unwrapped : require_program("rabbitmq-server", {}, remedy);
}

Properties server_settings(bool tuned) {
  // RabbitMQ 4 lowered its default to 16 MiB.
  Properties settings{{"max_message_size", std::to_string(rabbitmq_max_message_size)}};
  if (tuned) {
    // Every connection, channel and queue otherwise stops to gather statistics every 5 s.
    settings["collect_statistics_interval"] = "3600000";
  }
  return settings;
}

/// A broker that is given these makes no user guest.
std::string definitions(const Login& login) {
  const std::string salt(fixed_salt.substr(0, 4));
  return fmt::format(R"({{
  "users": [{{"name": "{0}", "password_hash": "{1}", "hashing_algorithm": "rabbit_password_hashing_sha256",
             "tags": ""}}],
  "vhosts": [{{"name": "/"}}],
  "permissions": [{{"user": "{0}", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"}}]
}})",
                     login.user, base64(salt + digest("SHA256", salt + login.password)));
}

std::string configuration(BrokerHost& host, std::uint16_t port, const Properties& settings) {
  auto text =
      fmt::format("listeners.tcp.1 = {}:{}\nlog.console = true\nlog.file = false\n", host.address(), port);
  if (const auto login = host.login()) {
    text += fmt::format("load_definitions = {}\n", host.write("definitions.json", definitions(*login)));
  }
  for (const auto& [name, value] : settings) text.append(name).append(" = ").append(value).append("\n");
  return text;
}

/// If it never opens, the broker fails to start and its log says why.
void wait_for_loopback_port(std::uint16_t port) {
  for (const auto deadline = Clock::now() + 5s; Clock::now() < deadline; std::this_thread::sleep_for(5ms)) {
    try {
      connect_socket("127.0.0.1", port, SOCK_STREAM);
      return;
    } catch (const Failure&) {
      continue;
    }
  }
}

/// Erlang would otherwise start a port mapper that listens everywhere and outlives the broker.
std::string start_port_mapper(BrokerHost& host, const std::string& epmd) {
  const auto port = free_loopback_port(host);
  host.spawn({epmd, "-address", "127.0.0.1", "-port", std::to_string(port)}, {});
  wait_for_loopback_port(port);
  return std::to_string(port);
}

}  // namespace

BrokerRecipe rabbitmq_server(bool amqp_1_0, bool tuned) {
  const auto server = find_server();
  const auto epmd = require_program("epmd", {"/usr/lib/erlang/bin"}, remedy);
  const auto start = [=](BrokerHost& host) {
    const auto mapper_port = start_port_mapper(host, epmd);
    const auto port = host.free_port();
    const auto folder = host.folder();
    const auto settings = server_settings(tuned);
    host.spawn(
        {server},
        {{"ERL_EPMD_PORT", mapper_port},
         {"ERL_EPMD_ADDRESS", "127.0.0.1"},
         {"ERL_AFLAGS", loopback_only},
         {"RABBITMQ_NODENAME", "mwbench@localhost"},
         // Left to name itself, RabbitMQ 3.10 briefly listens on every interface while it boots.
         {"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-sname mwbench@localhost"},
         {"RABBITMQ_CONFIG_FILE", host.write("rabbitmq.conf", configuration(host, port, settings))},
         {"RABBITMQ_ENABLED_PLUGINS_FILE", host.write("plugins", amqp_1_0 ? "[rabbitmq_amqp1_0]." : "[].")},
         // These two do not exist, which keeps the system's own out.
         {"RABBITMQ_CONF_ENV_FILE", folder + "/rabbitmq-env.conf"},
         {"RABBITMQ_ADVANCED_CONFIG_FILE", folder + "/advanced.config"},
         {"RABBITMQ_MNESIA_BASE", folder + "/data"},
         {"RABBITMQ_LOG_BASE", folder + "/log"},
         {"RABBITMQ_PID_FILE", folder + "/pid"},
         // The default pins schedulers to cores, against the placement that the run asks for.
         {"RABBITMQ_SCHEDULER_BIND_TYPE", "u"}});
    host.wait_for_log("Server startup complete");
    const auto url = (host.login() ? "amqp://" : "amqp://guest:guest@") + url_authority(host, port);
    return StartedBroker{url, "RabbitMQ " + logged_version(host, "Starting RabbitMQ "), settings};
  };
  return {std::string("rabbitmq") + (amqp_1_0 ? "-amqp1" : "") + (tuned ? "" : "-stock"), start};
}

}  // namespace mwbench
