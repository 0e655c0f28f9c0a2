#pragma once

// The headers moved in rabbitmq-c 0.12.
#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/ssl_socket.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#endif

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mwbench/address.hpp"
#include "mwbench/time.hpp"

namespace mwbench::rabbit {

/// The one that a new connection has.
inline constexpr amqp_channel_t first_channel = 1;

inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

inline bool is_method(const amqp_frame_t& frame, amqp_method_number_t method) {
  return frame.frame_type == AMQP_FRAME_METHOD && frame.payload.method.id == method;
}

template <typename Fields>
const Fields& fields_of(const amqp_method_t& method) {
  return *static_cast<const Fields*>(method.decoded);
}

BrokerAddress address_from(const Options& options);

/// A connection whose failures name their cause. For one thread at a time.
class Connection {
 public:
  explicit Connection(const BrokerAddress& address);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  amqp_connection_state_t state() const { return state_.get(); }
  int socket() const { return amqp_get_sockfd(state()); }
  /// Such as "RabbitMQ 3.10.8".
  std::string broker_version() const;

  /// Throws if the last request failed. If the broker closed the channel over it, opens another first.
  void check_reply(std::string_view action, amqp_channel_t channel = first_channel);
  /// The same, but returns false if the request failed because its subject does not exist.
  bool check_found(std::string_view action, amqp_channel_t channel);
  /// Throws for one of the library's error codes.
  void check_status(int status);

  /// The next frame, valid until the next call, or nothing if `patience` passes in silence. Throws if
  /// it tells that the broker has closed, blocked or cancelled something.
  std::optional<amqp_frame_t> next_frame(Duration patience);

  /// Whether the library has taken more from the socket than it has given out.
  bool has_buffered() const {
    return amqp_data_in_buffer(state()) != 0 || amqp_frames_enqueued(state()) != 0;
  }

  void open_channel(amqp_channel_t channel);
  /// Gives the broker back every message that was not acknowledged, and ends consuming.
  void replace_channel(amqp_channel_t channel);

 private:
  void open_socket(const BrokerAddress& address);
  void log_in(const BrokerAddress& address);
  void check_unprompted(const amqp_method_t& method);
  [[noreturn]] void break_off(const std::string& cause);

  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_;
  std::string endpoint_;
  /// Why the connection is of no more use, if it is not.
  std::string failure_;
};

}  // namespace mwbench::rabbit
