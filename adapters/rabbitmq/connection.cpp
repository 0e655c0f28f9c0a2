#include "connection.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <span>

#include "broker_common/diagnosis.hpp"
#include "broker_common/tls.hpp"
#include "mwbench/socket.hpp"

namespace mwbench::rabbit {
namespace {

constexpr timeval no_wait{0, 0};
constexpr timeval connect_limit{connect_patience / 1s, 0};
constexpr timeval request_limit{10, 0};
constexpr timeval close_limit{1, 0};
/// A connection is only served while the harness calls it, so it cannot promise heartbeats.
constexpr int no_heartbeat = 0;

std::string_view text_of(amqp_bytes_t bytes) { return {static_cast<const char*>(bytes.bytes), bytes.len}; }

/// Of a connection.close or a channel.close.
std::string_view closing_text(const amqp_method_t& method) {
  return text_of(method.id == AMQP_CHANNEL_CLOSE_METHOD
                     ? fields_of<amqp_channel_close_t>(method).reply_text
                     : fields_of<amqp_connection_close_t>(method).reply_text);
}

amqp_table_entry_t capability(std::string_view name) {
  return {bytes_of(name), {.kind = AMQP_FIELD_KIND_BOOLEAN, .value = {.boolean = 1}}};
}

amqp_socket_t* make_tls_socket(amqp_connection_state_t state, const BrokerAddress& address) {
  auto* socket = amqp_ssl_socket_new(state);
  if (socket == nullptr) return nullptr;
  // OpenSSL does the checks, because those of rabbitmq-c 0.11 to 0.15 know no IP addresses.
  amqp_ssl_socket_set_verify_peer(socket, address.verify ? 1 : 0);
  amqp_ssl_socket_set_verify_hostname(socket, 0);
  configure_tls(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket)), address);
  return socket;
}

[[noreturn]] void fail_to_log_in(const BrokerAddress& address, int status) {
  if (status == AMQP_STATUS_TIMEOUT) fail_unanswered(address);
  if (status == AMQP_STATUS_BROKER_UNSUPPORTED_SASL_METHOD) {
    throw Failure(address.endpoint() +
                  " does not offer this way to log in; give either a user and password, " +
                  "or only a client certificate");
  }
  fail_with_diagnosis(address, "check that it speaks AMQP 0-9-1");
}

}  // namespace

BrokerAddress address_from(const Options& options) {
  return broker_address(options, {{"amqp", 5672}, {"amqps", 5671, true}});
}

Connection::Connection(const BrokerAddress& address)
    : state_(amqp_new_connection(), amqp_destroy_connection), endpoint_(address.endpoint()) {
  if (!state_) throw std::bad_alloc();
  amqp_set_handshake_timeout(state(), &connect_limit);
  amqp_set_rpc_timeout(state(), &request_limit);
  open_socket(address);
  log_in(address);
  open_channel(first_channel);
}

Connection::~Connection() {
  if (!failure_.empty()) return;
  amqp_set_rpc_timeout(state(), &close_limit);
  amqp_connection_close(state(), AMQP_REPLY_SUCCESS);
}

void Connection::open_socket(const BrokerAddress& address) {
  auto* socket = address.tls ? make_tls_socket(state(), address) : amqp_tcp_socket_new(state());
  if (socket == nullptr) throw Failure("rabbitmq-c cannot make a socket");
  const int status = amqp_socket_open_noblock(socket, address.host.c_str(), address.port, &connect_limit);
  if (status != AMQP_STATUS_OK) fail_to_log_in(address, status);
}

void Connection::log_in(const BrokerAddress& address) {
  // Without these the broker stops reading, or delivering, and says nothing.
  std::array wanted{capability("connection.blocked"), capability("consumer_cancel_notify")};
  amqp_table_entry_t capabilities{
      bytes_of("capabilities"),
      {.kind = AMQP_FIELD_KIND_TABLE, .value = {.table = {wanted.size(), wanted.data()}}}};
  const amqp_table_t properties{1, &capabilities};
  const auto log_in_by = [&](amqp_sasl_method_enum method, const char* user, const char* password) {
    return amqp_login_with_properties(state(), address.path.empty() ? "/" : address.path.c_str(), 0,
                                      AMQP_DEFAULT_FRAME_SIZE, no_heartbeat, &properties, method, user,
                                      password);
  };
  const auto reply = [&] {
    if (!address.user.empty())
      return log_in_by(AMQP_SASL_METHOD_PLAIN, address.user.c_str(), address.password.c_str());
    if (address.cert_file.empty()) return log_in_by(AMQP_SASL_METHOD_PLAIN, "guest", "guest");
    // RabbitMQ takes the name from the certificate, but rabbitmq-c 0.11 cannot send an empty one.
    return log_in_by(AMQP_SASL_METHOD_EXTERNAL, "certificate", "");
  }();
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION) fail_to_log_in(address, reply.library_error);
  const bool unknown = fields_of<amqp_connection_close_t>(reply.reply).reply_code == AMQP_ACCESS_REFUSED;
  throw Failure(fmt::format("{} refused the login ({}); check the {}", endpoint_, closing_text(reply.reply),
                            unknown ? "user name and password" : "virtual host in url"));
}

void Connection::open_channel(amqp_channel_t channel) {
  amqp_channel_open(state(), channel);
  check_reply("open a channel", channel);
}

void Connection::replace_channel(amqp_channel_t channel) {
  if (!failure_.empty()) throw Failure(failure_);
  if (amqp_channel_close(state(), channel, AMQP_REPLY_SUCCESS).reply_type != AMQP_RESPONSE_NORMAL) {
    break_off("the broker did not close a channel");
  }
  open_channel(channel);
}

std::string Connection::broker_version() const {
  const auto* table = amqp_get_server_properties(state());
  std::string_view product;
  std::string_view version;
  for (const auto& entry : std::span(table->entries, table->num_entries)) {
    if (entry.value.kind != AMQP_FIELD_KIND_UTF8) continue;
    if (text_of(entry.key) == "product") product = text_of(entry.value.value.bytes);
    if (text_of(entry.key) == "version") version = text_of(entry.value.value.bytes);
  }
  return fmt::format("{} {}", product, version);
}

void Connection::check_reply(std::string_view action, amqp_channel_t channel) {
  if (!check_found(action, channel))
    throw Failure(fmt::format("cannot {}: the broker does not know it", action));
}

bool Connection::check_found(std::string_view action, amqp_channel_t channel) {
  const auto reply = amqp_get_rpc_reply(state());
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return true;
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION) {
    break_off(fmt::format("cannot {}: {}", action, amqp_error_string2(reply.library_error)));
  }
  const auto cause = fmt::format("cannot {}: {}", action, closing_text(reply.reply));
  if (reply.reply.id != AMQP_CHANNEL_CLOSE_METHOD) break_off(cause);
  const auto code = fields_of<amqp_channel_close_t>(reply.reply).reply_code;
  amqp_channel_close_ok_t agreement{};
  check_status(amqp_send_method(state(), channel, AMQP_CHANNEL_CLOSE_OK_METHOD, &agreement));
  open_channel(channel);
  if (code == AMQP_NOT_FOUND) return false;
  throw Failure(cause + (code == AMQP_ACCESS_REFUSED ? "; choose names with topic_prefix= or queue=" : ""));
}

void Connection::check_status(int status) {
  if (status == AMQP_STATUS_OK) return;
  // The broker's last words, if it left any, say more than a failed write.
  amqp_frame_t frame;
  while (amqp_simple_wait_frame_noblock(state(), &frame, &no_wait) == AMQP_STATUS_OK) {
    if (frame.frame_type == AMQP_FRAME_METHOD) check_unprompted(frame.payload.method);
  }
  break_off(
      fmt::format("lost the connection to the broker at {}: {}", endpoint_, amqp_error_string2(status)));
}

std::optional<amqp_frame_t> Connection::next_frame(Duration patience) {
  if (!failure_.empty()) throw Failure(failure_);
  amqp_maybe_release_buffers(state());
  amqp_frame_t frame;
  // The library's own wait rounds down to milliseconds.
  for (int status = 0;
       (status = amqp_simple_wait_frame_noblock(state(), &frame, &no_wait)) != AMQP_STATUS_OK;) {
    if (status != AMQP_STATUS_TIMEOUT) check_status(status);
    if (patience <= 0ns || wait_for_events(socket(), POLLIN, patience) == 0) return std::nullopt;
  }
  if (frame.frame_type == AMQP_FRAME_METHOD) check_unprompted(frame.payload.method);
  return frame;
}

void Connection::check_unprompted(const amqp_method_t& method) {
  switch (method.id) {
    case AMQP_CONNECTION_BLOCKED_METHOD:
      break_off(
          fmt::format("the broker blocked publishing with a resource alarm (connection.blocked: {}); free "
                      "its memory or disk, or lower max_backlog",
                      text_of(fields_of<amqp_connection_blocked_t>(method).reason)));
    case AMQP_CONNECTION_CLOSE_METHOD:
      break_off(fmt::format("the broker closed the connection: {}", closing_text(method)));
    case AMQP_CHANNEL_CLOSE_METHOD:
      break_off(fmt::format("the broker closed the channel: {}", closing_text(method)));
    case AMQP_BASIC_CANCEL_METHOD:
      break_off("the broker cancelled the subscription: its queue was deleted or has failed");
    case AMQP_BASIC_NACK_METHOD:
      break_off("the broker rejected a message (basic.nack): a queue is at its length limit or has failed");
    default:
      return;
  }
}

void Connection::break_off(const std::string& cause) {
  failure_ = cause;
  throw Failure(cause);
}

}  // namespace mwbench::rabbit
