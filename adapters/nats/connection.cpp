#include "connection.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "broker_common/diagnosis.hpp"
#include "mwbench/socket.hpp"

namespace mwbench::nats {
namespace {

constexpr int tuned_io_buffer = 256 << 10;

std::int64_t milliseconds(Duration time) {
  return std::chrono::ceil<std::chrono::milliseconds>(time).count();
}

/// What a server says first, and in plain text even before TLS. The library keeps it to itself.
class Greeting {
 public:
  explicit Greeting(const BrokerAddress& address)
      : socket_(connect_socket(address.host, address.port, SOCK_STREAM)) {
    const auto deadline = Clock::now() + connect_patience;
    while (!line_.ends_with('\n')) {
      const auto left = deadline - Clock::now();
      if (left <= 0ns || wait_for_events(socket_.get(), POLLIN, left) == 0) fail_unanswered(address);
      std::array<char, 4096> part{};
      const auto size = recv(socket_.get(), part.data(), part.size(), 0);
      if (size > 0) line_.append(part.data(), static_cast<std::size_t>(size));
      if (size <= 0 || !std::string_view("INFO ").starts_with(line_.substr(0, 5))) {
        fail_to_connect(address, "it does not greet as a NATS server does; check the port");
      }
    }
  }

  int socket() const { return socket_.get(); }

  /// Of a string, number or boolean in its JSON. Empty if it is absent.
  std::string value(const std::string& key) const {
    const auto found = line_.find('"' + key + "\":");
    const auto start =
        found == std::string::npos ? found : line_.find_first_not_of("\" ", found + key.size() + 3);
    return start == std::string::npos ? "" : line_.substr(start, line_.find_first_of("\",}", start) - start);
  }

 private:
  Descriptor socket_;
  std::string line_;
};

std::string announced_version(const BrokerAddress& address) {
  const Greeting greeting(address);
  const bool required = greeting.value("tls_required") == "true";
  // The library would change to TLS unasked, and the result would not say so.
  if (required && !address.tls) fail_to_connect(address, "it requires TLS; start url with tls://");
  if (address.tls && !required && greeting.value("tls_available") != "true") {
    fail_to_connect(address, "it does not offer TLS; start url with nats://");
  }
  return "NATS Server " + greeting.value("version");
}

void require(natsStatus status) {
  if (status != NATS_OK) throw Failure(std::string("cannot set NATS up: ") + nats_GetLastError(nullptr));
}

void set_login(natsOptions* options, const BrokerAddress& address) {
  require(natsOptions_SetURL(options, ("nats://" + address.endpoint()).c_str()));
  if (!address.user.empty()) {
    require(natsOptions_SetUserInfo(options, address.user.c_str(), address.password.c_str()));
  }
  if (!address.tls) return;
  require(natsOptions_SetSecure(options, true));
  require(natsOptions_SkipServerVerification(options, !address.verify));
  // Some builds of the library check no name otherwise.
  if (address.verify) require(natsOptions_SetExpectedHostname(options, address.host.c_str()));
  if (!address.ca_file.empty())
    require(natsOptions_LoadCATrustedCertificates(options, address.ca_file.c_str()));
  if (!address.cert_file.empty()) {
    require(natsOptions_LoadCertificatesChain(options, address.cert_file.c_str(), address.key_file.c_str()));
  }
}

[[noreturn]] void explain_refusal(natsStatus status, const BrokerAddress& address) {
  if (status == NATS_CONNECTION_AUTH_FAILED) {
    throw Failure(address.endpoint() +
                  " refused the login: not authorized; check the user name and password");
  }
  if (status == NATS_TIMEOUT) fail_unanswered(address);
  const char* detail = nats_GetLastError(nullptr);
  const std::string cause = detail == nullptr ? natsStatus_GetText(status) : detail;
  if (address.tls) diagnose_tls(Greeting(address).socket(), address);
  fail_to_connect(address, cause);
}

}  // namespace

BrokerAddress address_from(const Options& options) {
  auto address = broker_address(options, {{"nats", 4222}, {"tls", 4222, true}});
  if (!address.path.empty()) throw UsageError("a NATS url has no path; for subjects, use topic_prefix=");
  // Other NATS tools read it as a token, and results would show that as a user's name.
  if (!address.user.empty() && address.password.empty()) {
    throw UsageError("a NATS user needs a password; logging in with a token is not supported");
  }
  return address;
}

Connection::Connection(ConnectionSettings settings)
    : settings_(std::move(settings)), server_version_(announced_version(settings_.address)) {
  natsOptions* options = nullptr;
  require(natsOptions_Create(&options));
  const std::unique_ptr<natsOptions, Destroyer<natsOptions_Destroy>> owner(options);
  set_login(options, settings_.address);
  require(natsOptions_SetAllowReconnect(options, false));
  require(natsOptions_SetTimeout(options, milliseconds(connect_patience)));
  require(natsOptions_SetSendAsap(options, settings_.send_asap));
  if (settings_.tuned) require(natsOptions_SetIOBufSize(options, tuned_io_buffer));

  natsConnection* connection = nullptr;
  const auto status = natsConnection_Connect(&connection, options);
  connection_.reset(connection);
  if (status != NATS_OK) explain_refusal(status, settings_.address);
}

Subscription Connection::subscribe(const std::string& subject, bool lossless, natsMsgHandler handler,
                                   void* closure) {
  natsSubscription* made = nullptr;
  check(handler == nullptr
            ? natsConnection_SubscribeSync(&made, connection_.get(), subject.c_str())
            : natsConnection_Subscribe(&made, connection_.get(), subject.c_str(), handler, closure),
        "subscribe");
  Subscription subscription(made);
  if (lossless) check(natsSubscription_SetPendingLimits(made, -1, -1), "lift the pending limits");
  if (!flush(connect_patience)) throw Failure("the broker did not answer the subscription to " + subject);
  return subscription;
}

Message Connection::next(const Subscription& subscription, Duration patience) {
  natsMsg* message = nullptr;
  natsStatus status = NATS_SLOW_CONSUMER;
  // That status only reports a drop, which the harness counts by itself.
  while (status == NATS_SLOW_CONSUMER) {
    status = natsSubscription_NextMsg(&message, subscription.get(), milliseconds(patience));
  }
  if (status != NATS_TIMEOUT) {
    check(status, "receive");
  } else if (patience > 0ns) {
    check_for_fault();
  }
  return Message(message);
}

void Connection::publish(const char* subject, Bytes payload, const char* reply_subject) {
  const auto size = static_cast<int>(payload.size());
  check(reply_subject == nullptr
            ? natsConnection_Publish(connection_.get(), subject, payload.data(), size)
            : natsConnection_PublishRequest(connection_.get(), subject, reply_subject, payload.data(), size),
        "publish");
}

bool Connection::flush(Duration patience) {
  const auto status =
      patience > 0ns ? natsConnection_FlushTimeout(connection_.get(), milliseconds(patience)) : NATS_TIMEOUT;
  if (status != NATS_TIMEOUT) check(status, "flush");
  check_for_fault();
  return status == NATS_OK;
}

std::string Connection::fault() const {
  const char* text = nullptr;
  const auto status = natsConnection_GetLastError(connection_.get(), &text);
  if (status == NATS_NOT_PERMITTED) {
    return fmt::format("the broker refused: {}; check its access rules, and topic_prefix=", text);
  }
  if (!natsConnection_IsClosed(connection_.get())) return {};
  return fmt::format("lost the connection to the broker at {} ({})", settings_.address.endpoint(),
                     *text == '\0' ? "if it is still running, its log may name a slow consumer" : text);
}

std::size_t Connection::max_payload() const {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(connection_.get()));
}

Properties Connection::describe() const {
  return {{"broker_version", server_version_},
          {"max_payload", std::to_string(max_payload())},
          {"tls", settings_.address.tls ? "true" : "false"},
          {"send_asap", settings_.send_asap ? "true" : "false"},
          {"io_buffer", settings_.tuned ? std::to_string(tuned_io_buffer) : "default"}};
}

void Connection::check(natsStatus status, const char* action) const {
  if (status == NATS_OK) return;
  check_for_fault();
  throw Failure(fmt::format("cannot {} through the broker at {}: {}", action, settings_.address.endpoint(),
                            natsStatus_GetText(status)));
}

void Connection::check_for_fault() const {
  if (const auto cause = fault(); !cause.empty()) throw Failure(cause);
}

}  // namespace mwbench::nats
