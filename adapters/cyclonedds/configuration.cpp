#include "configuration.hpp"

#include <algorithm>
#include <regex>

namespace mwbench::cyclone {
namespace {

/// About what Cyclone counts for an unacknowledged message besides its bytes.
constexpr std::size_t message_overhead = 64;
constexpr int default_receive_buffer = 1 << 20;

std::string profile_without_comments(const Options& options) {
  auto text = dds::profile_text(options);
  for (auto start = text.find("<!--"); start != std::string::npos; start = text.find("<!--", start)) {
    const auto end = text.find("-->", start);
    text.erase(start, end == std::string::npos ? end : end + 3 - start);
  }
  return text;
}

/// Whether the user's profile says where the other participants are, or which interface leads there.
bool names_a_network(const Options& options) {
  const std::regex element(R"(<(Peer|NetworkInterface|NetworkInterfaceAddress)[\s>])", std::regex::icase);
  return options.has("profile") && std::regex_search(profile_without_comments(options), element);
}

void add(Configuration& configuration, std::string_view elements) {
  configuration.xml += fmt::format(R"({}<CycloneDDS><Domain Id="any">{}</Domain></CycloneDDS>)",
                                   configuration.xml.empty() ? "" : ",", elements);
}

/// Sets the element that `path` leads to, and describes it under its own name.
void set(Configuration& configuration, std::initializer_list<std::string_view> path,
         const std::string& value) {
  auto xml = value;
  for (auto name = std::rbegin(path); name != std::rend(path); ++name)
    xml = fmt::format("<{0}>{1}</{0}>", *name, xml);
  add(configuration, xml);
  configuration.description[std::string(*std::rbegin(path))] = value;
}

std::string bytes(std::size_t count) { return fmt::format("{}B", count); }

void confine_to_peers(Configuration& configuration, const Session& session, const dds::Discovery& discovery) {
  dds::require_interface(session.network.address);
  // The ports of RTPS, spelt out because Cyclone always searches for a free place from the first.
  const auto base = 7400 + 250 * dds::domain_of(session);
  const auto offset_of = [](std::uint32_t place) { return 10 + 2 * place; };
  std::string peers;
  for (const auto& host : session.network.peers) {
    for (std::uint32_t place = 0; place < discovery.peers_range; ++place) {
      peers += fmt::format(R"(<Peer address="{}:{}"/>)", host, base + offset_of(place));
    }
  }
  const auto offset = offset_of(discovery.first_place);
  add(configuration, fmt::format(R"(
    <General>
      <Interfaces><NetworkInterface address="{}"/></Interfaces>
      <AllowMulticast>false</AllowMulticast>
    </General>
    <Discovery>
      <ParticipantIndex>auto</ParticipantIndex>
      <MaxAutoParticipantIndex>{}</MaxAutoParticipantIndex>
      <Ports>
        <Base>7400</Base><DomainGain>250</DomainGain><ParticipantGain>2</ParticipantGain>
        <UnicastMetaOffset>{}</UnicastMetaOffset><UnicastDataOffset>{}</UnicastDataOffset>
      </Ports>
      <Peers>{}</Peers>
    </Discovery>)",
                                 session.network.address, discovery.places - discovery.first_place, offset,
                                 offset + 1, peers));
}

/// Returns the receive buffer in force.
std::size_t size_socket_buffers(Configuration& configuration, const Options& options) {
  const int wanted = dds::wanted_socket_buffer(options);
  const int granted = dds::granted_socket_buffer(SO_RCVBUF, wanted == 0 ? default_receive_buffer : wanted);
  // `max` asks; `min` would fail where the kernel grants less.
  if (wanted != 0)
    add(configuration, fmt::format(R"(<Internal><SocketReceiveBufferSize max="{}B"/></Internal>)", wanted));
  if (wanted != 0 || !options.has("profile"))
    configuration.description["SocketReceiveBufferSize"] = bytes(granted);
  return granted;
}

/// The unacknowledged bytes at which a writer waits. It asks for an acknowledgement at half of them.
std::size_t tuned_window(const Workload& workload, std::size_t receive_buffer) {
  // Acknowledged messages are freed in one go, which in a latency test must not take long.
  const std::size_t messages = workload.flood ? 16384 : 512;
  // What overflows the reader's socket, which all its publishers fill, is dropped and sent again.
  return std::min(messages * (workload.max_size + message_overhead), receive_buffer / workload.publishers);
}

void tune(Configuration& configuration, std::size_t window) {
  set(configuration, {"General", "MaxMessageSize"}, bytes(dds::largest_datagram));
  set(configuration, {"General", "MaxRexmitMessageSize"}, bytes(dds::largest_datagram));
  set(configuration, {"General", "FragmentSize"}, "63000B");
  set(configuration, {"Internal", "NackDelay"}, "1ms");
  add(configuration,
      R"(<Internal><HeartbeatInterval min="100us" minsched="5ms">10ms</HeartbeatInterval></Internal>)");
  configuration.description["HeartbeatInterval"] = "10ms, min 100us, minsched 5ms";
  set(configuration, {"Internal", "Watermarks", "WhcHigh"}, bytes(window));
  // Cyclone would start at 30 kB, and take seconds to widen the window.
  set(configuration, {"Internal", "Watermarks", "WhcHighInit"}, bytes(window));
  set(configuration, {"Internal", "Watermarks", "WhcAdaptive"}, "false");
}

}  // namespace

Configuration configure(const Session& session, dds::Role role) {
  const auto& options = session.options;
  const auto& workload = session.workload;
  Configuration configuration;
  if (options.has("profile")) configuration.xml = "file://" + options.text("profile");
  add(configuration,
      fmt::format("<Discovery><ExternalDomainId>{}</ExternalDomainId></Discovery>", dds::domain_of(session)));

  const bool own_network = names_a_network(options);
  if (!own_network) confine_to_peers(configuration, session, {session, role});
  configuration.description["network"] = dds::describe_network(session.network, own_network);

  const auto receive_buffer = size_socket_buffers(configuration, options);
  if (dds::tuned(options)) tune(configuration, tuned_window(workload, receive_buffer));
  const bool batches = workload.flood && options.flag("batch", dds::tuned(options));
  // Also over a profile: outside a flood, a message that is held back would never be sent.
  set(configuration, {"Internal", "WriteBatch"}, batches ? "true" : "false");
  return configuration;
}

void check_profile(const Options& options) {
  if (!options.has("profile")) return;
  const auto text = profile_without_comments(options);
  if (!std::regex_search(text, std::regex("<CycloneDDS", std::regex::icase))) {
    throw UsageError(fmt::format("cyclonedds: {} has no <CycloneDDS> element", options.text("profile")));
  }
  const std::regex domain_id(R"(<Domain\s+Id\s*=\s*["'](\d+)|<Id>\s*(\d+))", std::regex::icase);
  for (std::sregex_iterator match(text.begin(), text.end(), domain_id), end; match != end; ++match) {
    const auto id = match->str(1) + match->str(2);
    if (id == options.text("domain")) continue;
    throw UsageError(
        fmt::format(R"(cyclonedds: {0} has settings for domain {1} only; add domain={1}, or write Id="any")",
                    options.text("profile"), id));
  }
}

}  // namespace mwbench::cyclone
