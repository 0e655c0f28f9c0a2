#include "participant.hpp"

#include <cstdlib>
#include <fastdds/dds/log/Log.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <fastdds/dds/topic/Topic.hpp>
#include <mutex>
#include <sstream>

#include "../dds_common/library_log.hpp"
#include "mwbench/stream_settings.hpp"

namespace mwbench::fast_dds {
namespace {

constexpr Duration tuned_heartbeat_period = 10ms;
/// A reader acknowledges what it has stored, and drops what it cannot store until the next heartbeat.
constexpr std::int32_t windows_per_reader = 4;

class LogForwarder final : public api::LogConsumer {
  void Consume(const api::Log::Entry& entry) override { dds::library_log().add(entry.message); }
};

[[noreturn]] void fail_to(std::string_view action) {
  api::Log::Flush();
  throw Failure(fmt::format("Fast-DDS cannot {}{}", action, dds::library_log().take_cause()));
}

template <typename Entity>
Entity* made(Entity* entity, std::string_view what) {
  if (entity == nullptr) fail_to(fmt::format("create {}", what));
  return entity;
}

void require_shared_memory(std::uint64_t bytes) {
  if (const auto shortage = shared_memory_shortage(bytes); !shortage.empty()) throw Failure(shortage);
}

api::DomainParticipantFactory& factory() {
  static std::once_flag prepared;
  std::call_once(prepared, [] {
    // These would change the settings, or reach another host, unseen in the results.
    for (const char* name : {"FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE",
                             "FASTDDS_ENVIRONMENT_FILE", "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_STATISTICS",
                             "ROS_DISCOVERY_SERVER", "ROS_SUPER_CLIENT", "ROS2_EASY_MODE"}) {
      unsetenv(name);
    }
    setenv("SKIP_DEFAULT_XML_FILE", "1", 1);
    api::Log::ClearConsumers();
    api::Log::RegisterConsumer(std::make_unique<LogForwarder>());
    api::DomainParticipantFactory::get_instance()->load_profiles();
    // Two participants of one process would otherwise bypass the path that was asked for.
    disable_intraprocess_delivery();
  });
  return *api::DomainParticipantFactory::get_instance();
}

api::DomainParticipantQos load_profile(const std::string& file) {
  if (factory().load_XML_profiles_file(file) != codes::RETCODE_OK) fail_to("load the profile " + file);
  // Resetting the default is what makes the factory read the new profile.
  factory().set_default_participant_qos(api::PARTICIPANT_QOS_DEFAULT);
  return factory().get_default_participant_qos();
}

template <typename Kind>
std::vector<Kind*> transports_of(const api::DomainParticipantQos& qos) {
  std::vector<Kind*> found;
  for (const auto& transport : qos.transport().user_transports) {
    if (auto* match = dynamic_cast<Kind*>(transport.get())) found.push_back(match);
  }
  return found;
}

/// Whether the user's profile says where the other participants are, or which interface leads there.
bool names_a_network(const api::DomainParticipantQos& qos) {
  const auto& builtin = qos.wire_protocol().builtin;
  return !builtin.initialPeersList.empty() || !builtin.discovery_config.m_DiscoveryServers.empty() ||
         std::ranges::any_of(transports_of<net::SocketTransportDescriptor>(qos),
                             [](const auto* socket) { return !socket->interfaceWhiteList.empty(); });
}

void set_transports(api::DomainParticipantQos& qos, const Settings& settings, bool publishes) {
  auto& transport = qos.transport();
  transport.use_builtin_transports = false;
  // Discovery, and the acknowledgements of data-sharing, always use UDP.
  auto udp = std::make_shared<net::UDPv4TransportDescriptor>();
  udp->sendBufferSize = transport.send_socket_buffer_size;
  udp->receiveBufferSize = transport.listen_socket_buffer_size;
  transport.user_transports = {udp};
  if (settings.path != Path::shm) return;
  auto shm = std::make_shared<net::SharedMemTransportDescriptor>();
  // Acknowledgements alone fit the default segment.
  if (publishes && settings.segment_size != 0) shm->segment_size(settings.segment_size);
  if (settings.port_queue_capacity != 0) shm->port_queue_capacity(settings.port_queue_capacity);
  transport.user_transports.push_back(shm);
}

/// Fast-DDS takes containers for one host if their addresses are alike, and would bypass the network.
void leave_out_shared_memory(api::DomainParticipantQos& qos) {
  std::erase_if(qos.transport().user_transports, [](const auto& transport) {
    return dynamic_cast<net::SharedMemTransportDescriptor*>(transport.get()) != nullptr;
  });
  if (qos.transport().user_transports.empty())
    throw Failure("the profile has no transport that crosses hosts");
}

rtps::Locator_t locator_of(const std::string& address, std::uint32_t port) {
  rtps::Locator_t locator;
  rtps::IPLocator::setIPv4(locator, address);
  locator.port = port;
  return locator;
}

/// Fast-DDS ignores a peer at another address of its own machine. So where the user named several of those,
/// all participants there take the same one.
std::string own_address(const Network& network) {
  dds::require_interface(network.address);
  auto lowest = network.address;
  for (const auto& peer : network.peers) {
    if (peer < lowest && dds::has_interface(peer)) lowest = peer;
  }
  return lowest;
}

void confine_to_peers(api::DomainParticipantQos& qos, const Session& session,
                      const dds::Discovery& discovery) {
  const auto sockets = transports_of<net::UDPv4TransportDescriptor>(qos);
  if (sockets.size() != transports_of<net::SocketTransportDescriptor>(qos).size()) {
    throw Failure("the profile has a TCP or IPv6 transport but names no peer; add an initialPeersList");
  }
  if (sockets.empty()) return;
  const auto address = own_address(session.network);
  for (auto* udp : sockets) {
    udp->interfaceWhiteList = {address};
    udp->maxInitialPeersRange = discovery.peers_range;
  }
  auto& builtin = qos.wire_protocol().builtin;
  // Without a port, a peer stands for each one in the peers range.
  for (const auto& peer : session.network.peers) builtin.initialPeersList.push_back(locator_of(peer, 0));
  // With no unicast locator of its own, a participant multicasts whatever its peers are.
  const auto port = qos.wire_protocol().port.getUnicastPort(dds::domain_of(session), discovery.first_place);
  builtin.metatrafficMulticastLocatorList.clear();
  builtin.metatrafficUnicastLocatorList.clear();
  builtin.metatrafficUnicastLocatorList.push_back(locator_of(address, port));
  // How many further ports it tries while that one is taken.
  builtin.mutation_tries = dds::participants_per_domain;
}

template <typename Qos>
void set_delivery(Qos& qos, const Topic& topic, const Settings& settings, std::int32_t max_samples) {
  const bool reliable = topic.workload.delivery == Delivery::reliable;
  qos.reliability().kind = reliable ? api::RELIABLE_RELIABILITY_QOS : api::BEST_EFFORT_RELIABILITY_QOS;
  qos.durability().kind = api::VOLATILE_DURABILITY_QOS;
  qos.history().kind = settings.keep_last ? api::KEEP_LAST_HISTORY_QOS : api::KEEP_ALL_HISTORY_QOS;
  qos.history().depth = settings.keep_last.value_or(1);

  auto& limits = qos.resource_limits();
  if (max_samples != 0) {
    limits.max_instances = 1;
    limits.max_samples = limits.max_samples_per_instance = max_samples;
    limits.allocated_samples = settings.window;
  }
  if (settings.path == Path::data_sharing) {
    qos.data_sharing().on("");
    // 2.9 acknowledges a sample before it has finished with it; spare slots delay its reuse.
    limits.extra_samples = settings.window;
  } else {
    qos.data_sharing().off();
  }
}

std::string milliseconds(const Time& time) {
  return fmt::format("{}ms", static_cast<double>(time.to_ns()) / 1e6);
}

}  // namespace

Participant::Participant(const Session& session, dds::Role role)
    : session_(session), settings_(session.options, session.workload) {
  join_domain(participant_qos(role));
  publisher_ = made(participant_->create_publisher(api::PUBLISHER_QOS_DEFAULT), "a publisher");
  subscriber_ = made(participant_->create_subscriber(api::SUBSCRIBER_QOS_DEFAULT), "a subscriber");
}

api::DomainParticipantQos Participant::participant_qos(dds::Role role) {
  const auto& options = session_.options;
  auto qos = options.has("profile") ? load_profile(options.text("profile")) : api::DomainParticipantQos();
  const bool own_network = names_a_network(qos);
  const bool own_transports = !qos.transport().use_builtin_transports;
  if (own_transports && settings_.path != Path::data_sharing && options.has("path")) {
    throw Failure("the profile chooses its own transports; leave path= out");
  }
  if (!own_transports) {
    if (!qos.transport().user_transports.empty()) {
      throw Failure("the profile adds transports to the built-in ones; set useBuiltinTransports to false");
    }
    set_transports(qos, settings_, role == dds::Role::publisher || session_.workload.echo);
  }
  if (session_.workload.several_hosts) leave_out_shared_memory(qos);
  if (!own_network) confine_to_peers(qos, session_, {session_, role});
  description_["network"] = dds::describe_network(session_.network, own_network);

  description_["path"] = transports_of<net::UDPTransportDescriptor>(qos).empty() ? "tcp" : "udp";
  for (auto* udp : transports_of<net::UDPTransportDescriptor>(qos)) {
    if (settings_.receive_buffer != 0) udp->receiveBufferSize = settings_.receive_buffer;
    if (settings_.send_buffer != 0) udp->sendBufferSize = settings_.send_buffer;
    description_["receive_buffer"] =
        std::to_string(dds::granted_socket_buffer(SO_RCVBUF, static_cast<int>(udp->receiveBufferSize)));
    description_["send_buffer"] =
        std::to_string(dds::granted_socket_buffer(SO_SNDBUF, static_cast<int>(udp->sendBufferSize)));
  }
  for (const auto* shm : transports_of<net::SharedMemTransportDescriptor>(qos)) {
    description_["path"] = "shm";
    const auto size = std::max(shm->segment_size(), settings_.segment_size);
    description_["segment_size"] = std::to_string(size == 0 ? default_segment_size : size);
    description_["port_queue_capacity"] = std::to_string(shm->port_queue_capacity());
  }
  if (settings_.path == Path::data_sharing) description_["path"] = "data-sharing";
  return qos;
}

void Participant::join_domain(const api::DomainParticipantQos& qos) {
  const auto segments = transports_of<net::SharedMemTransportDescriptor>(qos);
  for (const auto* shm : segments) require_shared_memory(shm->segment_size() + default_segment_size);
  if (!segments.empty() || settings_.path == Path::data_sharing) claim_.emplace();

  participant_ = {made(factory().create_participant(dds::domain_of(session_), qos), "a participant"),
                  [](api::DomainParticipant* participant) {
                    participant->delete_contained_entities();
                    factory().delete_participant(participant);
                  }};
  if (!claim_) return;
  std::ostringstream prefix;
  prefix << participant_->guid().guidPrefix;
  // Fast-DDS carries on over UDP when shared memory fails, which would be measured under a false name.
  if (!claim_->record(prefix.str()) && !segments.empty()) fail_to("start its shared-memory transport");
}

Participant::EndpointQos Participant::endpoint_qos(const Topic& topic) {
  const auto& options = session_.options;
  const Settings settings(options, topic.workload);
  EndpointQos qos;
  if (options.has("profile")) {
    qos = {publisher_->get_default_datawriter_qos(), subscriber_->get_default_datareader_qos()};
  }
  set_delivery(qos.writer, topic, settings, settings.window);
  const auto writers = static_cast<std::int32_t>(topic.publishers);
  set_delivery(qos.reader, topic, settings, settings.window * windows_per_reader * writers);
  if (options.has("publish")) {
    const bool async = options.text("publish") == "async";
    qos.writer.publish_mode().kind = async ? api::ASYNCHRONOUS_PUBLISH_MODE : api::SYNCHRONOUS_PUBLISH_MODE;
  }
  if (settings.tuned) {
    heartbeat_period(qos.writer) = to_time(tuned_heartbeat_period);
    nack_response_delay(qos.writer) = to_time(0ns);
    heartbeat_response_delay(qos.reader) = to_time(0ns);
  }
  describe_endpoints(topic, qos);
  return qos;
}

void Participant::describe_endpoints(const Topic& topic, EndpointQos& qos) {
  auto& [writer, reader] = qos;
  const bool reliable = writer.reliability().kind == api::RELIABLE_RELIABILITY_QOS;
  const bool async = writer.publish_mode().kind == api::ASYNCHRONOUS_PUBLISH_MODE;
  description_.insert({
      {"history", settings_.keep_last ? fmt::format("keep-last {}", *settings_.keep_last) : "keep-all"},
      {"publish", async ? "async" : "sync"},
      {"heartbeat_period", milliseconds(heartbeat_period(writer))},
      {"nack_response_delay", milliseconds(nack_response_delay(writer))},
      {"heartbeat_response_delay", milliseconds(heartbeat_response_delay(reader))},
  });
  describe_stream(description_, topic,
                  {{"reliability", reliable ? "reliable" : "best-effort"},
                   {"writer_max_samples", std::to_string(writer.resource_limits().max_samples)},
                   {"reader_max_samples", std::to_string(reader.resource_limits().max_samples)},
                   {"allocated_samples", std::to_string(writer.resource_limits().allocated_samples)},
                   {"extra_samples", std::to_string(writer.resource_limits().extra_samples)}});
}

/// Each stream has a type of its own, since histories are allocated by their type's largest size.
std::string Participant::type_of(const Topic& topic) {
  auto name = "mwbench::Bytes" + (topic.stream == 0 ? "" : std::to_string(topic.stream));
  if (!participant_->find_type(name).empty()) return name;
  const api::TypeSupport type(
      new SampleType(name, topic.workload.max_size, settings_.path == Path::data_sharing));
  if (participant_->register_type(type) != codes::RETCODE_OK) fail_to("register the message type");
  return name;
}

api::Topic* Participant::library_topic(const Topic& topic) {
  if (auto* known = participant_->lookup_topicdescription(topic.name))
    return dynamic_cast<api::Topic*>(known);
  return made(participant_->create_topic(topic.name, type_of(topic), api::TOPIC_QOS_DEFAULT), "a topic");
}

Owned<api::DataReader> Participant::make_reader(const Topic& topic) {
  return {made(subscriber_->create_datareader(library_topic(topic), endpoint_qos(topic).reader), "a reader"),
          [this](api::DataReader* reader) { subscriber_->delete_datareader(reader); }};
}

Owned<api::DataWriter> Participant::make_writer(const Topic& topic) {
  auto qos = endpoint_qos(topic).writer;
  if (settings_.path == Path::data_sharing) {
    require_shared_memory(shared_history_size({session_.options, topic.workload}, topic.workload));
  } else if (const auto brief = dds::brief_blocking_time(session_.options, topic)) {
    // Data-sharing has no need of this: its listener has a thread of its own.
    qos.reliability().max_blocking_time = to_time(*brief);
  }
  return {made(publisher_->create_datawriter(library_topic(topic), qos), "a writer"),
          [this](api::DataWriter* writer) { publisher_->delete_datawriter(writer); }};
}

}  // namespace mwbench::fast_dds
