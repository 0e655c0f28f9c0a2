#include "brokers.hpp"

#include <fmt/format.h>

#include "broker_common/recipe.hpp"
#include "java_common/java.hpp"
#include "mwbench/errors.hpp"

namespace mwbench::jms {
namespace {

constexpr auto activemq_home = "/usr/share/activemq";

// With one limit for all, a full data topic would block the replies whose sender must empty it.
constexpr auto activemq_destination_memory = "64mb";

constexpr auto activemq_configuration = R"(<beans xmlns="http://www.springframework.org/schema/beans"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="
      http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
      http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="mwbench" dataDirectory="data"
          useJmx="false" persistent="{persistent}" advisorySupport="{advisories}">
    <destinationPolicy><policyMap><policyEntries>
      <policyEntry topic=">" memoryLimit="{memory}"/>
      <policyEntry queue=">" memoryLimit="{memory}" optimizedDispatch="{tuned}"/>
    </policyEntries></policyMap></destinationPolicy>
    {plugins}
    <systemUsage><systemUsage>
      <memoryUsage><memoryUsage percentOfJvmHeap="70"/></memoryUsage>
    </systemUsage></systemUsage>
    <transportConnectors><transportConnector uri="{url}"/></transportConnectors>
  </broker>
</beans>
)";

constexpr auto activemq_logging = R"(log4j.rootLogger=INFO, console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
)";

/// This plugin takes no hashes. Only the broker's own user can enter its folder.
std::string activemq_plugins(const std::optional<Login>& login) {
  if (!login) return {};
  return fmt::format(R"(<plugins><simpleAuthenticationPlugin><users>
      <authenticationUser username="{}" password="{}" groups="users"/>
    </users></simpleAuthenticationPlugin></plugins>)",
                     login->user, login->password);
}

/// A line of OpenMQ's password file, whose hash is written as Java's BigInteger would: with a sign.
std::string openmq_password_entry(const Login& login) {
  __uint128_t hash = 0;
  for (const char byte : digest("MD5", login.user + ":" + login.password)) {
    hash = hash << 8U | static_cast<unsigned char>(byte);
  }
  return fmt::format("{}:{:x}:user:1\n", login.user, static_cast<__int128_t>(hash));
}

}  // namespace

BrokerRecipe activemq_broker(const Options& options) {
  const bool persistent = options.flag("persistent");
  const bool tuned = options.tuned();
  const auto java = java_program();
  const auto jar = std::filesystem::path(activemq_home) / "bin/activemq.jar";
  if (!std::filesystem::exists(jar)) {
    throw NotInstalled("ActiveMQ was not found; install activemq, or give url= to use a running broker");
  }
  const auto start = [=](BrokerHost& host) {
    const auto port = host.free_port();
    // Both ends read these. The default fixes socket buffers at 64 KiB; 0 lets the kernel size them.
    const std::string transport = tuned ? "?socketBufferSize=0" : "";
    const auto url = fmt::format("tcp://{}:{}{}", host.address(), port, transport);
    const auto configuration = fmt::format(
        activemq_configuration, fmt::arg("persistent", persistent), fmt::arg("advisories", !tuned),
        fmt::arg("memory", activemq_destination_memory), fmt::arg("tuned", tuned), fmt::arg("url", url),
        fmt::arg("plugins", activemq_plugins(host.login())));
    auto settings =
        spawn_java(host, java, options,
                   {{"activemq.home", activemq_home},
                    {"activemq.base", host.folder()},
                    // ActiveMQ 5.17 otherwise listens on every interface for a moment, to make up an id.
                    {"activemq.idgenerator.localport", std::to_string(port)},
                    {"log4j.configuration", "file:" + host.write("log4j.properties", activemq_logging)}},
                   {"-jar", jar, "start", "xbean:file:" + host.write("activemq.xml", configuration)});
    host.wait_for_log(") started");
    settings.insert(
        {{"store", persistent ? "KahaDB" : "none"}, {"memoryLimit", activemq_destination_memory}});
    if (tuned) {
      settings.insert(
          {{"advisorySupport", "false"}, {"optimizedDispatch", "true"}, {"socketBufferSize", "0"}});
    }
    return StartedBroker{"tcp://" + url_authority(host, port) + transport,
                         "ActiveMQ " + logged_version(host, "Apache ActiveMQ "), settings};
  };
  return {recipe_name(persistent ? "activemq-persistent" : "activemq", options), start};
}

BrokerRecipe openmq_broker(const Options& options) {
  const auto java = java_program();
  const auto home = fetched_folder("openmq") / "mq";
  const auto start = [=](BrokerHost& host) {
    // By default a full destination refuses messages, and a sender that does not wait is never told.
    Properties settings{{"imq.autocreate.destination.limitBehavior", "FLOW_CONTROL"},
                        {"imq.autocreate.destination.maxBytesPerMsg", "-1"},
                        {"imq.message.max_size", "-1"}};
    if (options.tuned()) settings["imq.protocol.tcp.inbufsz"] = "65536";
    const auto port = host.free_port();
    auto properties = settings;
    properties.insert({{"imq.hostname", "127.0.0.1"},
                       {"imq.jms.tcp.hostname", host.address()},
                       {"imq.jms.tcp.port", std::to_string(port)},
                       {"imq.service.activelist", "jms"},
                       {"imq.jmx.enabled", "false"},
                       {"imq.portmapper.port", std::to_string(free_loopback_port(host))}});
    if (const auto login = host.login()) {
      // In place of the file that OpenMQ makes, which has the users guest and admin.
      host.write("users/passwd", openmq_password_entry(*login));
      properties["imq.user_repository.file.dirpath"] = host.folder() + "/users";
    }
    std::vector<std::string> arguments{"-cp", (home / "lib/imqbroker.jar").string(),
                                       "com.sun.messaging.jmq.jmsserver.Broker", "-tty"};
    for (const auto& [name, value] : properties) arguments.push_back(fmt::format("-D{}={}", name, value));
    settings.merge(spawn_java(host, java, options,
                              {{"imq.home", home},
                               {"imq.libhome", home / "lib"},
                               {"imq.etchome", home / "etc"},
                               {"imq.varhome", host.folder()}},
                              arguments));
    host.wait_for_log("[B1039]");
    return StartedBroker{"mqtcp://" + url_authority(host, port) + "/jms",
                         "OpenMQ " + logged_version(host, "Version:"), settings};
  };
  return {recipe_name("openmq", options), start};
}

}  // namespace mwbench::jms
