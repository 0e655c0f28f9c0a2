#include "hub.hpp"

#include <sys/socket.h>

#include <proton/receiver.hpp>
#include <proton/target.hpp>

#include "mwbench/socket.hpp"

namespace mwbench::amqp {

void Hub::listen(const std::string& host) {
  listener_ = bind_socket(host, SOCK_STREAM);
  address_ = subscriber_address(host, listener_.get());
}

void Hub::expect(const std::string& node, std::size_t publishers, Welcome welcome) {
  most_callers_ = std::max(most_callers_, publishers);
  welcomes_[node] = std::move(welcome);
}

void Hub::forget(const LinkListener& listener) {
  for (auto& connection : connections_) connection.forget(listener);
}

bool Hub::drive_all(const std::function<bool()>& done, Duration patience) {
  // Another stream can undo what was waited for, such as an empty output buffer, before this one looks.
  bool finished = false;
  const auto check = [&] { return finished = finished || done(); };
  std::size_t known = 0;
  const std::function<bool()> worth_waking = [&] { return check() || connections_.size() != known; };

  const auto deadline = Clock::now() + patience;
  for (auto left = patience;; left = deadline - Clock::now()) {
    for (auto& connection : connections_) connection.write();
    turns_.wake_others();
    if (check() || left <= -Connection::overrun) return finished;

    known = connections_.size();
    auto watched = sockets();
    const bool woken = turns_.wait(watched, left, worth_waking);
    if (finished) return true;
    if (!serve(watched) && !woken) return false;
    const bool for_others = turns_.wake_others();
    if (check()) return true;
    if (for_others) turns_.make_way();
  }
}

/// The listener, which poll ignores if there is none, and then each connection.
std::vector<pollfd> Hub::sockets() const {
  std::vector<pollfd> sockets{{listener_.get(), POLLIN, 0}};
  for (const auto& connection : connections_) sockets.push_back(connection.awaited());
  return sockets;
}

/// False if none was ready.
bool Hub::serve(const std::vector<pollfd>& ready) {
  auto connection = connections_.begin();
  for (const auto& socket : std::span(ready).subspan(1)) {
    if ((socket.revents & ~POLLOUT) != 0) connection->read();
    ++connection;
  }
  // Another stream's thread may have answered the call by now.
  if (ready.front().revents != 0 && wait_for_events(listener_.get(), POLLIN, 0ns) != 0) answer();
  return std::ranges::any_of(ready, [](const pollfd& socket) { return socket.revents != 0; });
}

void Hub::answer() {
  Descriptor socket(checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"));
  connections_.emplace_back().answer_peer(TimedSocket(std::move(socket)), [this](proton::receiver& receiver) {
    const auto found = welcomes_.find(receiver.target().address());
    return found == welcomes_.end() ? nullptr : found->second(receiver);
  });
}

}  // namespace mwbench::amqp
