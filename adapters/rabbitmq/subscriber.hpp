#pragma once

#include <vector>

#include "broker_common/recycling_queue.hpp"
#include "channel.hpp"
#include "mwbench/transport.hpp"
#include "settings.hpp"

namespace mwbench::rabbit {

/// What it declares is exclusive or auto-delete, so the broker removes it even if the process is
/// killed. It reads frame by frame: amqp_consume_message allocates for each message and, once one
/// has begun, waits without limit.
class RabbitSubscriber final : public Subscriber {
 public:
  RabbitSubscriber(Settings settings, const Route& route, std::shared_ptr<Line> line);
  ~RabbitSubscriber() override;

  bool receive(Sink& sink, Duration patience) override;

 private:
  struct Arrival {
    std::uint64_t delivery_tag = 0;
    std::size_t size = 0;
    /// The body so far, in the library's frame or in `copy`.
    Bytes body;
    std::vector<std::byte> copy;
  };

  void declare_queue();
  void bind_to_own_exchange(const std::string& exchange);
  bool borrow_queue();
  void consume();

  bool get(Sink& sink, Duration patience);
  bool read_answer(Sink& sink, Duration patience);
  bool take(const amqp_frame_t& frame);
  void deliver_oldest(Sink& sink);

  Settings settings_;
  std::string queue_;
  /// The queue is the user's, and outlives the run.
  bool borrowed_ = false;

  /// A basic.get is waiting for its answer.
  bool asked_ = false;
  /// Only the thread of another stream reads more than one ahead.
  RecyclingQueue<Arrival> arrivals_;
  std::size_t unacknowledged_ = 0;
  /// Last, because it calls `take` until it is destroyed.
  Channel channel_;
};

}  // namespace mwbench::rabbit
