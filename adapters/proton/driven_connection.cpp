#include "driven_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <proton/connection_options.hpp>
#include <proton/delivery.hpp>
#include <proton/error.hpp>
#include <proton/ssl.hpp>
#include <proton/timestamp.hpp>
#include <proton/tracker.hpp>
#include <proton/value.hpp>
#include <system_error>

#include "mwbench/socket.hpp"

namespace mwbench::amqp {
namespace {

bool says(const Failure& failure, std::string_view text) {
  return std::string_view(failure.what()).find(text) != std::string_view::npos;
}

proton::ssl_client_options tls_options(const BrokerAddress& broker, proton::ssl::verify_mode mode) {
  const auto trusted = broker.ca_file.empty() ? "/etc/ssl/certs" : broker.ca_file;
  try {
    if (!broker.cert_file.empty()) return {{broker.cert_file, broker.key_file}, trusted, mode};
    if (!broker.ca_file.empty()) return {trusted, mode};
    return {mode};
  } catch (const proton::error& error) {
    throw Failure(std::string("cannot load ca_file, cert_file or key_file: ") + error.what());
  }
}

}  // namespace

Connection::~Connection() {
  if (!opened_ || !failure_.empty()) return;
  try {
    get().close();
    // A broker's answer ends the wait with a Failure. A peer may have stopped reading.
    drive([] { return false; }, to_broker_ ? 1s : 0s);
  } catch (const std::exception&) {
    return;
  }
}

void Connection::log_in(const BrokerAddress& broker, const std::string& container_id) {
  proton::connection_options options;
  options.container_id(container_id);
  if (!broker.password.empty()) {
    // Offered ANONYMOUS as well, Proton could pass a wrong password by.
    options.user(broker.user).password(broker.password);
    options.sasl_allowed_mechs("PLAIN").sasl_allow_insecure_mechs(true);
  }
  if (broker.tls) {
    options.ssl_client_options(
        tls_options(broker, broker.verify ? proton::ssl::VERIFY_PEER_NAME : proton::ssl::ANONYMOUS_PEER));
  }
  try {
    handshake(broker, options, connect_patience);
  } catch (const Failure& failure) {
    if (says(failure, "Authentication failed")) {
      throw Failure(std::string(failure.what()) + "; check the user name and password");
    }
    if (!says(failure, "certificate verify failed")) throw;
    throw Failure(std::string(failure.what()) + "; " + certificate_fault(broker));
  }
}

// Proton 0.37 words an unknown CA and a wrong name alike. A handshake that checks only the CA, and
// sends no password, tells them apart.
std::string Connection::certificate_fault(const BrokerAddress& broker) {
  try {
    Connection().handshake(
        broker,
        proton::connection_options().ssl_client_options(tls_options(broker, proton::ssl::VERIFY_PEER)), 1s);
  } catch (const Failure& failure) {
    if (says(failure, "certificate verify failed")) {
      return "the broker's certificate is from an unknown CA, or has expired; give its CA as ca_file=";
    }
  }
  return "the broker's certificate is not for the host name " + broker.host +
         " (Proton matches DNS names, not IP addresses)";
}

void Connection::handshake(const BrokerAddress& broker, proton::connection_options options,
                           Duration patience) {
  const auto deadline = Clock::now() + patience;
  start(TimedSocket(connect_socket(broker.host, broker.port, SOCK_STREAM)), broker.endpoint());
  to_broker_ = true;
  // TLS checks the name that is set when configuring, and the broker is sent the one set when opening.
  driver_.configure(options.handler(*this).virtual_host(broker.host));
  get().open(proton::connection_options().virtual_host(broker.path.empty() ? broker.host : broker.path));
  await([this] { return opened_; }, "log in to " + peer_, deadline - Clock::now());
}

void Connection::call_peer(TimedSocket socket) {
  start(std::move(socket), "the subscriber");
  driver_.connect(proton::connection_options(*this).container_id("publisher").sasl_enabled(false));
}

void Connection::answer_peer(TimedSocket socket, Welcome welcome) {
  welcome_ = std::move(welcome);
  start(std::move(socket), "the publisher");
  driver_.accept(proton::connection_options(*this).container_id("subscriber").sasl_enabled(false));
}

void Connection::start(TimedSocket socket, std::string peer) {
  socket_ = std::move(socket);
  peer_ = std::move(peer);
  // As Proton's own container does.
  set_socket_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY, 1);
}

std::string Connection::announced(const std::string& name) const {
  const auto value = get().properties()[name];
  return value.empty() ? "" : proton::to_string(value);
}

void Connection::write() {
  if (heartbeats_) {
    const auto now = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now().time_since_epoch());
    driver_.tick(proton::timestamp(now.count()));
  }
  dispatch();
  written_ = false;
  for (auto output = driver_.write_buffer(); output.size > 0;) {
    const auto sent = send(socket_.get(), output.data, output.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) {
      if (errno == EAGAIN || errno == EINTR) return;
      const auto cause = std::generic_category().message(errno);
      // The other end's last words say more than "Broken pipe".
      while (read()) continue;
      throw Failure("lost the connection to " + peer_ + ": " + cause);
    }
    const auto size = static_cast<std::size_t>(sent);
    const bool filled = size == output.size;
    output = driver_.write_done(size);
    // Asking again lets Proton enlarge its buffer, which starts at 8 KiB.
    if (filled && output.size > 0) output = driver_.write_buffer();
  }
  written_ = true;
  // Proton reports a failed login only once it was asked for output, and RabbitMQ then stays silent.
  if (!opened_) dispatch();
}

bool Connection::read(Duration patience) {
  const auto input = driver_.read_buffer();
  std::optional<std::size_t> size = 0;
  std::string cause;
  try {
    if (input.size > 0)
      size = socket_.receive(std::as_writable_bytes(std::span(input.data, input.size)), patience);
  } catch (const Failure& failure) {
    cause = failure.what();
  }
  if (!size) return false;
  if (*size == 0) {
    dispatch();
    throw Failure("lost the connection to " + peer_ + ": " +
                  (cause.empty() ? "the other end closed it" : cause));
  }
  driver_.read_done(*size);
  dispatch();
  return true;
}

bool Connection::wait_and_read(Duration patience) {
  if (written_) return read(patience);
  const int events = wait_for_events(socket_.get(), POLLIN | POLLOUT, patience);
  if ((events & ~POLLOUT) != 0) read();
  return events != 0;
}

void Connection::dispatch() {
  driver_.dispatch();
  if (!failure_.empty()) throw Failure(failure_);
}

void Connection::fail(const std::string& cause) {
  if (failure_.empty()) failure_ = cause;
}

void Connection::forget(const LinkListener& listener) {
  for (auto& route : routes_) {
    if (route.listener == &listener) route.listener = nullptr;
  }
}

template <typename FindLink>
LinkListener* Connection::listener_of(FindLink find_link) const {
  if (routes_.size() == 1) return routes_.front().listener;
  const proton::link link = find_link();
  for (const auto& route : routes_) {
    if (route.link == link) return route.listener;
  }
  return nullptr;
}

void Connection::on_receiver_open(proton::receiver& receiver) {
  if (receiver.uninitialized() && welcome_) routes_.push_back({receiver, welcome_(receiver)});
  if (auto* listener = listener_of([&] { return receiver; })) listener->on_attach();
}

void Connection::on_message(proton::delivery& delivery, proton::message& message) {
  try {
    if (auto* listener = listener_of([&] { return delivery.receiver(); })) listener->on_message(message);
  } catch (const Failure& failure) {
    fail(failure.what());
  }
}

void Connection::on_tracker_settle(proton::tracker& tracker) {
  if (auto* listener = listener_of([&] { return tracker.sender(); })) listener->on_settle();
}

void Connection::on_connection_open(proton::connection& connection) {
  messaging_handler::on_connection_open(connection);
  opened_ = true;
  heartbeats_ = connection.idle_timeout() > 0;
}

void Connection::on_error(const proton::error_condition& error) { fail(error.what()); }

}  // namespace mwbench::amqp
