#include "provider.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "java_common/java.hpp"
#include "mwbench/address.hpp"

namespace mwbench::jms {
namespace {

namespace fs = std::filesystem;

std::string debian_activemq_jars() {
  std::vector<std::string> jars;
  for (const std::string name : {"activemq-client", "geronimo-jms_1.1_spec",
                                 "geronimo-j2ee-management-1.1-spec", "hawtbuf", "slf4j-api", "slf4j-nop"}) {
    if (!fs::exists(jars.emplace_back("/usr/share/java/" + name + ".jar"))) {
      throw NotInstalled(jars.back() + " is missing; install activemq, or give class_path=");
    }
  }
  return fmt::to_string(fmt::join(jars, ":"));
}

/// Expands FOLDER/* as the java command would.
std::string users_jars(const std::string& class_path) {
  std::vector<std::string> entries;
  std::istringstream list(class_path);
  for (std::string text; std::getline(list, text, ':');) {
    const fs::path entry = text;
    const bool wildcard = entry.filename() == "*";
    const auto place = wildcard ? entry.parent_path() / "." : entry;
    if (access(place.c_str(), R_OK) != 0) throw UsageError("class_path: cannot read \"" + text + "\"");
    std::set<std::string> found;
    if (!wildcard) found.insert(entry);
    for (const auto& file : wildcard ? fs::directory_iterator(place) : fs::directory_iterator()) {
      if (file.path().extension() == ".jar") found.insert(file.path());
    }
    if (found.empty()) throw UsageError("class_path: \"" + text + "\" matches no jar");
    entries.insert(entries.end(), found.begin(), found.end());
  }
  return fmt::to_string(fmt::join(entries, ":"));
}

std::string class_path(const Options& options) {
  if (options.has("class_path")) return users_jars(options.text("class_path"));
  if (options.text("provider") == "activemq") return debian_activemq_jars();
  const auto lib = fetched_folder("openmq") / "mq/lib";
  return (lib / "imq.jar").string() + ":" + (lib / "jms.jar").string();
}

/// A provider's URL has a syntax of its own, so only a login at its start is taken apart.
void add_address(const Options& options, Properties& values) {
  auto login = options;
  if (options.has("url")) {
    const auto url = options.text("url");
    std::smatch parts;
    std::regex_match(url, parts, std::regex("([a-zA-Z+]+://)([^?]*@)(.*)"));
    values["url"] = parts.empty() ? url : parts.str(1) + parts.str(3);
    login.values["url"] = "jms://" + parts.str(2) + "broker";
  } else if (options.text("provider") == "other") {
    login.values["url"] = "jms://broker";
  }
  const auto address = broker_address(login, {{"jms"}});
  if (address.user.empty()) return;
  values["user"] = address.user;
  values["password"] = address.password;
}

std::vector<std::string> jvm_flags(const Options& options, const Workload& workload) {
  auto flags = tuning_flags(options);
  const auto users = options.text("jvm_flags");
  if (std::regex_search(users, std::regex("password", std::regex::icase))) {
    throw UsageError("jvm_flags is saved with the results; put passwords in the file that settings= names");
  }
  // The JVM refuses to start with two collectors.
  if (std::regex_search(users, std::regex(R"(\+Use\w+GC)"))) std::erase(flags, "-XX:+UseSerialGC");
  if (options.tuned()) {
    // Priming touches all of a small young generation, so that no measured message faults a page in.
    flags.push_back(fmt::format("-Xmn{}m", std::clamp<std::size_t>(workload.max_size >> 15, 16, 256)));
  }
  std::istringstream words(users);
  for (std::string flag; words >> flag;) flags.push_back(flag);
  return flags;
}

Properties factory_preset(const Options& options, const Workload& workload, bool topic) {
  const auto tuned = [&](const std::string& value) { return options.tuned() ? value : ""; };
  const auto fitting =
      std::clamp<std::size_t>((32 << 20) / std::max<std::size_t>(workload.max_size, 1), 4, 1000);
  const auto prefetch = options.text("prefetch", tuned(std::to_string(fitting)));
  if (options.text("provider") == "openmq") {
    return {{"imqConsumerFlowLimit", prefetch},
            {"imqSocketConnectTimeout", "4000"},
            {"system.imqInputBufferSize", tuned("65536")}};
  }
  if (options.text("provider") != "activemq") return {};
  const bool durable = topic && options.flag("persistent");
  return {{durable ? "prefetchPolicy.durableTopicPrefetch"
           : topic ? "prefetchPolicy.topicPrefetch"
                   : "prefetchPolicy.queuePrefetch",
           prefetch},
          {"alwaysSessionAsync", tuned("false")},
          {"copyMessageOnSend", tuned("false")},
          {"dispatchAsync", tuned("false")},
          // Late acknowledgements could repeat messages, except where the broker never redelivers.
          {"optimizeAcknowledge", topic && !durable ? tuned("true") : ""},
          {"watchTopicAdvisories", tuned("false")}};
}

void check_combination(const Options& options) {
  const bool other = options.text("provider") == "other";
  if (other && !(options.has("class_path") && options.has("factory"))) {
    throw UsageError("provider=other needs class_path= and factory=");
  }
  if (other && options.has("prefetch"))
    throw UsageError("for provider=other, set the prefetch in url or settings");
  if (other && !options.has("url") && !options.has("settings")) {
    throw UsageError("provider=other has no private broker; give its address in url= or settings=");
  }
  if (options.has("queue") && (options.has("topic_prefix") || options.text("destination") == "topic")) {
    throw UsageError("queue cannot go with topic_prefix or destination=topic");
  }
}

}  // namespace

std::string acknowledgement(const Workload& workload) {
  return workload.delivery == Delivery::reliable ? "auto" : "dups-ok";
}

Configuration configure(const Options& options, const Workload& workload) {
  check_combination(options);
  const auto provider = options.text("provider");
  const auto destination = options.text("destination", options.has("queue") ? "queue" : "topic");
  const bool topic = destination == "topic";
  const bool persistent = options.flag("persistent");
  const auto text = [](bool flag) { return flag ? "true" : "false"; };

  Configuration configuration{
      .jvm_flags = jvm_flags(options, workload),
      .values = {{"class_path", class_path(options)},
                 {"factory", options.text("factory", provider == "openmq"
                                                         ? "com.sun.messaging.ConnectionFactory"
                                                         : "org.apache.activemq.ActiveMQConnectionFactory")},
                 {"destination", destination},
                 {"persistent", text(persistent)},
                 // A broker stores a topic's messages only for durable subscribers.
                 {"durable_subscription", text(persistent && topic)},
                 {"acknowledge", acknowledgement(workload)},
                 {"message_ids", text(!options.tuned())},
                 {"timestamps", text(!options.tuned())},
                 {"users_queue", text(options.has("queue"))}},
      .preset = factory_preset(options, workload, topic)};
  auto& values = configuration.values;
  add_address(options, values);
  if (provider != "other") values["url_setting"] = provider == "openmq" ? "imqAddressList" : "brokerURL";
  if (options.has("settings")) values["settings"] = options.text("settings");
  return configuration;
}

}  // namespace mwbench::jms
