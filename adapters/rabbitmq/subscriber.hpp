#pragma once

#include <vector>

#include "connection.hpp"
#include "mwbench/transport.hpp"
#include "settings.hpp"

namespace mwbench::rabbit {

/// What it declares is exclusive or auto-delete, so the broker removes it even if the process is
/// killed. It reads frame by frame: amqp_consume_message allocates for each message and, once one
/// has begun, waits without limit.
class RabbitSubscriber final : public Subscriber {
 public:
  RabbitSubscriber(const Settings& settings, const Route& route);
  ~RabbitSubscriber() override;

  bool receive(Sink& sink, Duration patience) override;

  const Connection& connection() const { return connection_; }

 private:
  void declare_queue();
  void bind_to_own_exchange(const std::string& exchange);
  bool borrow_queue();
  void consume();

  bool get(Sink& sink, Duration patience);
  bool read_answer(Sink& sink, Duration patience);
  void finish(Sink& sink, Bytes message);

  const Settings& settings_;
  Connection connection_;
  std::string queue_;
  /// The queue is the user's, and outlives the run.
  bool borrowed_ = false;

  /// A basic.get is waiting for its answer.
  bool asked_ = false;
  std::uint64_t delivery_tag_ = 0;
  std::size_t body_size_ = 0;
  /// The frames so far of a message that has several.
  std::vector<std::byte> body_;
  std::size_t unacknowledged_ = 0;
};

}  // namespace mwbench::rabbit
