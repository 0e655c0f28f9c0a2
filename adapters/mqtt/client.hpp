#pragma once

#include <mqtt/async_client.h>

#include <string>

#include "mwbench/address.hpp"
#include "mwbench/descriptor.hpp"

namespace mwbench::paho {

inline constexpr std::size_t most_in_flight = 65'535;
/// What the length field of a packet can express.
inline constexpr std::size_t largest_packet = 268'435'455;

BrokerAddress address_from(const Options& options);

struct ClientSettings {
  BrokerAddress address;
  std::string id_prefix = "mwbench";
  int version = MQTTVERSION_5;
  /// The highest that will be used.
  int qos = 1;
  bool tuned = true;
};

/// What the broker announced. Only MQTT 5 can.
struct BrokerLimits {
  std::size_t receive_maximum = most_in_flight;
  std::size_t maximum_packet_size = largest_packet;
};

/// A Paho client whose connection is set up for measuring, and whose failures name their cause.
class Client : public mqtt::async_client {
 public:
  explicit Client(const ClientSettings& settings);

  /// Call once, after setting the callbacks.
  BrokerLimits log_in();
  void subscribe_to(const std::string& topic, int qos);

  void set_no_delay(bool on);
  bool no_delay() const;

 private:
  mqtt::properties await_connection();
  void wait_inside_writes();

  ClientSettings settings_;
  /// A duplicate of Paho's, so that the number is never another file's.
  Descriptor socket_;
};

}  // namespace mwbench::paho
