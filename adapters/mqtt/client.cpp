#include "client.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "broker_common/diagnosis.hpp"
#include "broker_common/unique_name.hpp"
#include "mwbench/socket.hpp"

namespace mwbench::paho {
namespace {

mqtt::create_options creation_options(int version) {
  mqtt::create_options options(version);
  // Paho refuses to queue over 100 messages by default. The window is the limit here.
  options.set_max_buffered_messages(most_in_flight + 1);
  return options;
}

void tune_process() {
  // Unless built with HIGH_PERFORMANCE, Paho formats a trace of every call into a ring in memory.
  MQTTAsync_setTraceLevel(MQTTASYNC_TRACE_ERROR);
}

mqtt::connect_options login_options(const ClientSettings& settings) {
  const auto& address = settings.address;
  mqtt::connect_options options;
  options.set_mqtt_version(settings.version);
  if (settings.version == MQTTVERSION_5) options.set_clean_start(true);
  if (!address.user.empty()) options.set_user_name(address.user);
  if (!address.password.empty()) options.set_password(address.password);
  if (address.tls) {
    mqtt::ssl_options tls;
    tls.set_trust_store(address.ca_file);
    tls.set_key_store(address.cert_file);
    tls.set_private_key(address.key_file);
    tls.set_enable_server_cert_auth(address.verify);
    tls.set_verify(address.verify);
    options.set_ssl(tls);
  }
  return options;
}

/// The return code of a CONNACK, in MQTT 3.1.1 (below 128) or 5.
std::string refusal(int code) {
  switch (code) {
    case 1:
    case MQTTREASONCODE_UNSUPPORTED_PROTOCOL_VERSION:
      return "it does not speak this version of MQTT; try another version=";
    case 2:
    case MQTTREASONCODE_CLIENT_IDENTIFIER_NOT_VALID:
      return "the client identifier is not allowed; set client_id=";
    case 3:
      return "Server unavailable";
    case 4:
    case 5:
    case MQTTREASONCODE_BAD_USER_NAME_OR_PASSWORD:
    case MQTTREASONCODE_NOT_AUTHORIZED:
      return "not authorized; check the user name and password";
    default:
      return mqtt::exception::reason_code_str(code);
  }
}

std::size_t announced(const mqtt::properties& properties, mqtt::property::code code, std::size_t otherwise) {
  if (!properties.contains(code)) return otherwise;
  return static_cast<std::uint32_t>(MQTTProperties_getNumericValue(
      const_cast<MQTTProperties*>(&properties.c_struct()), static_cast<MQTTPropertyCodes>(code)));
}

std::set<int> sockets_connected_to(std::uint16_t port) {
  std::set<int> sockets;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    // The port is at the same place in an IPv4 address.
    sockaddr_in6 peer{};
    socklen_t length = sizeof peer;
    if (getpeername(number, reinterpret_cast<sockaddr*>(&peer), &length) == 0 &&
        peer.sin6_family != AF_UNIX && ntohs(peer.sin6_port) == port) {
      sockets.insert(number);
    }
  }
  return sockets;
}

}  // namespace

BrokerAddress address_from(const Options& options) {
  auto address =
      broker_address(options, {{"tcp", 1883}, {"mqtt", 1883}, {"mqtts", 8883, true}, {"ssl", 8883, true}});
  if (!address.path.empty()) throw UsageError("an MQTT url has no path; for topics, use topic_prefix=");
  return address;
}

Client::Client(const ClientSettings& settings)
    : async_client((settings.address.tls ? "ssl://" : "tcp://") + settings.address.endpoint(),
                   unique_name(settings.id_prefix), creation_options(settings.version), nullptr),
      settings_(settings) {}

BrokerLimits Client::log_in() {
  // Paho C 1.3.12 would send even a loopback connection through these.
  unsetenv("http_proxy");
  unsetenv("https_proxy");
  if (settings_.tuned) tune_process();

  // Paho C 1.3 has no socket options and does not tell its socket, so find the one that it adds.
  const auto earlier = sockets_connected_to(settings_.address.port);
  const auto properties = await_connection();
  for (const int socket : sockets_connected_to(settings_.address.port)) {
    if (!earlier.contains(socket)) socket_ = Descriptor(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  }
  if (!socket_) throw Failure(settings_.address.endpoint() + " closed the connection after the login");
  if (settings_.tuned) {
    set_no_delay(true);
    wait_inside_writes();
  }

  if (const auto highest = announced(properties, mqtt::property::MAXIMUM_QOS, 2);
      std::cmp_less(highest, settings_.qos)) {
    throw Failure(fmt::format("the broker's Maximum QoS is {0}; use qos={0}", highest));
  }
  return {announced(properties, mqtt::property::RECEIVE_MAXIMUM, most_in_flight),
          announced(properties, mqtt::property::MAXIMUM_PACKET_SIZE, largest_packet)};
}

mqtt::properties Client::await_connection() {
  const auto& address = settings_.address;
  try {
    const auto token = connect(login_options(settings_));
    if (!token->wait_for(std::chrono::duration_cast<std::chrono::milliseconds>(connect_patience))) {
      fail_unanswered(address);
    }
    return token->get_connect_response().get_properties();
  } catch (const mqtt::exception& error) {
    if (error.get_message() == "CONNACK return code") {
      throw Failure(address.endpoint() + " refused the login: " + refusal(error.get_return_code()));
    }
    fail_with_diagnosis(address, "check that it speaks this version= of MQTT");
  }
}

// Paho C 1.3.12 resumes a partial write only when something arrives or a second has passed. On a
// blocking socket there is none. The limits return Paho to its own way if the broker stands still.
void Client::wait_inside_writes() {
  const timeval limit{1, 0};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    checked(setsockopt(socket_.get(), SOL_SOCKET, option, &limit, sizeof limit), "set a socket's time limit");
  }
  checked(fcntl(socket_.get(), F_SETFL, 0), "make a socket blocking");
}

void Client::subscribe_to(const std::string& topic, int qos) {
  int granted = 0;
  try {
    const auto token = subscribe(topic, qos);
    if (!token->wait_for(10s)) throw Failure("the broker did not answer the subscription to " + topic);
    granted = token->get_subscribe_response().get_reason_codes().at(0);
  } catch (const mqtt::exception& error) {
    throw Failure(fmt::format("the broker refused the subscription to {} ({}); check topic_prefix=", topic,
                              error.what()));
  }
  if (granted < qos) throw Failure(fmt::format("the broker grants only QoS {0}; use qos={0}", granted));
}

void Client::set_no_delay(bool on) { set_socket_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY, on ? 1 : 0); }

bool Client::no_delay() const { return socket_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY) != 0; }

}  // namespace mwbench::paho
