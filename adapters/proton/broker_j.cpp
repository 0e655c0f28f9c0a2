#include "broker_j.hpp"

#include "java_common/java.hpp"

namespace mwbench {
namespace {

constexpr auto configuration = R"({
  "name": "mwbench",
  "modelVersion": "9.0",
  "authenticationproviders": [{"name": "anonymous", "type": "Anonymous"}],
  "brokerloggers": [{
    "name": "console", "type": "Console",
    "brokerloginclusionrules": [
      {"name": "faults", "type": "NameAndLevel", "level": "WARN", "loggerName": "ROOT"},
      {"name": "broker", "type": "NameAndLevel", "level": "INFO", "loggerName": "qpid.message.broker.*"}]}],
  "ports": [{
    "name": "amqp", "port": "${port}", "bindingAddress": "127.0.0.1", "authenticationProvider": "anonymous",
    "virtualhostaliases": [{"name": "name", "type": "nameAlias"}]}],
  "virtualhostnodes": [{
    "name": "default", "type": "Memory",
    "virtualHostInitialConfiguration": "{\"type\": \"Memory\"}"}]
})";

}  // namespace

BrokerRecipe broker_j(const Options& options) {
  const auto java = java_program();
  const auto jars = fetched_folder("qpid") / "*";
  const auto start = [=](BrokerHost& host) {
    const auto port = std::to_string(host.free_port());
    Properties settings;
    if (options.tuned()) settings["qpid.broker.networkBufferSize"] = std::to_string(broker_j_network_buffer);
    auto properties = settings;
    properties.insert({{"port", port}, {"qpid.work_dir", host.folder()}});
    settings.merge(spawn_java(host, java, options, properties,
                              {"-cp", jars, "org.apache.qpid.server.Main", "--store-type", "Memory",
                               "--initial-config-path", host.write("config.json", configuration)}));
    host.wait_for_log("Broker Ready");
    return StartedBroker{"amqp://127.0.0.1:" + port + "/default",
                         "Qpid Broker-J " + logged_version(host, "Version:"), settings};
  };
  return {recipe_name("qpid", options), start};
}

}  // namespace mwbench
