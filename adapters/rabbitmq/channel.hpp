#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "broker_common/turns.hpp"
#include "connection.hpp"

namespace mwbench::rabbit {

class Channel;

/// A connection, and what its channels have in common. With several streams it has a channel for each.
struct Line {
  Line(const BrokerAddress& address, bool shared) : connection(address), turns(shared) {}

  Connection connection;
  Turns turns;
  /// From `first_channel` on. Null for one whose endpoint has gone.
  std::vector<Channel*> channels;
  /// What the socket surely takes without blocking.
  std::size_t room = 0;
};

/// One endpoint's part of a line. Hold the turn to use it.
class Channel {
 public:
  /// Takes each frame of the channel, on whichever thread read it, and says whether that is news for
  /// which the endpoint may be waiting. Unless the line is shared, the frame lasts until the next read.
  using Handler = std::function<bool(const amqp_frame_t&)>;

  Channel(std::shared_ptr<Line> line, Handler handler);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  amqp_channel_t number() const { return number_; }
  Connection& connection() const { return line_->connection; }
  amqp_connection_state_t state() const { return connection().state(); }
  Turns& turns() const { return line_->turns; }
  std::size_t& room() const { return line_->room; }

  void check_reply(std::string_view action) const { connection().check_reply(action, number_); }

  /// Reads until there is news. False if `patience` passes without any.
  bool await_news(Duration patience);
  /// Waits, without the turn, for the socket to be writable or readable. Returns the events that hold.
  int await_socket(Duration patience);

 private:
  bool await_news_among_others(Duration patience);
  void route(const amqp_frame_t& frame);
  void wait(short events, Duration patience, const std::function<bool()>& done);

  std::shared_ptr<Line> line_;
  Handler handler_;
  amqp_channel_t number_ = 0;
  bool has_news_ = false;
  std::vector<pollfd> watched_;
};

}  // namespace mwbench::rabbit
