#include "broker_j.hpp"

#include <fmt/format.h>

#include "broker_common/recipe.hpp"
#include "java_common/java.hpp"

namespace mwbench {
namespace {

constexpr auto configuration_form = R"({{
  "name": "mwbench",
  "modelVersion": "9.0",
  "authenticationproviders": [{{"name": "logins", {logins}}}],
  "brokerloggers": [{{
    "name": "console", "type": "Console",
    "brokerloginclusionrules": [
      {{"name": "faults", "type": "NameAndLevel", "level": "WARN", "loggerName": "ROOT"}},
      {{"name": "broker", "type": "NameAndLevel", "level": "INFO", "loggerName": "qpid.message.broker.*"}}]}}],
  "ports": [{{
    "name": "amqp", "port": {port}, "bindingAddress": "{address}", "authenticationProvider": "logins",
    "virtualhostaliases": [{{"name": "name", "type": "nameAlias"}}]}}],
  "virtualhostnodes": [{{
    "name": "default", "type": "Memory",
    "virtualHostInitialConfiguration": "{{\"type\": \"Memory\"}}"}}]
}})";

std::string configuration(const BrokerHost& host, std::uint16_t port) {
  std::string logins = R"("type": "Anonymous")";
  if (const auto login = host.login()) {
    // By default it offers SASL PLAIN only over TLS.
    logins = fmt::format(
        R"("type": "MD5", "secureOnlyMechanisms": [],
           "users": [{{"name": "{}", "type": "managed", "password": "{}"}}])",
        login->user, base64(digest("MD5", login->password)));
  }
  return fmt::format(configuration_form, fmt::arg("logins", logins), fmt::arg("port", port),
                     fmt::arg("address", host.address()));
}

}  // namespace

BrokerRecipe broker_j(const Options& options) {
  const auto java = java_program();
  const auto jars = fetched_folder("qpid") / "*";
  const auto start = [=](BrokerHost& host) {
    const auto port = host.free_port();
    Properties settings;
    if (options.tuned()) settings["qpid.broker.networkBufferSize"] = std::to_string(broker_j_network_buffer);
    auto properties = settings;
    properties["qpid.work_dir"] = host.folder();
    settings.merge(
        spawn_java(host, java, options, properties,
                   {"-cp", jars, "org.apache.qpid.server.Main", "--store-type", "Memory",
                    "--initial-config-path", host.write("config.json", configuration(host, port))}));
    host.wait_for_log("Broker Ready");
    return StartedBroker{"amqp://" + url_authority(host, port) + "/default",
                         "Qpid Broker-J " + logged_version(host, "Version:"), settings};
  };
  return {recipe_name("qpid", options), start};
}

}  // namespace mwbench
