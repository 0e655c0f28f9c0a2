#pragma once

#include <set>

#include "channel.hpp"
#include "mwbench/transport.hpp"
#include "settings.hpp"

namespace mwbench::rabbit {

/// rabbitmq-c waits for a full socket without limit, and a broker under an alarm never empties it.
/// So the library is only ever given what the socket is known to have room for.
class RabbitPublisher final : public Publisher {
 public:
  RabbitPublisher(Settings settings, Route route, std::shared_ptr<Line> line);

  bool publish(Bytes message, Duration patience) override;
  bool flush(Duration patience) override;

 private:
  bool write(Bytes message, Duration patience);
  void write_head(std::size_t size);
  void write_fragment(Bytes fragment);
  bool wait_for_room(std::size_t bytes, Duration patience);
  bool wait_for_fewer_than(std::size_t unconfirmed, Duration patience);
  bool read_frames(Duration patience);
  bool take(const amqp_frame_t& frame);
  void push();

  Settings settings_;
  Route route_;
  std::size_t largest_fragment_ = 0;

  /// How much of the message in hand is written, once its head is.
  std::optional<std::size_t> written_;
  /// The message in hand is sent, and only its confirmation is missing.
  bool awaiting_own_ = false;
  std::uint64_t published_ = 0;
  /// A broker need not confirm in order.
  std::uint64_t confirmed_up_to_ = 0;
  std::set<std::uint64_t> confirmed_early_;
  /// Last, because it calls `take` until it is destroyed.
  Channel channel_;
};

}  // namespace mwbench::rabbit
