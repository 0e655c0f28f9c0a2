#include "channel.hpp"

#include "mwbench/descriptor.hpp"

namespace mwbench::rabbit {
namespace {

/// How long past its patience a channel reads on, while its own frames may lie behind those of others.
constexpr Duration overrun = 1ms;

}  // namespace

Channel::Channel(std::shared_ptr<Line> line, Handler handler)
    : line_(std::move(line)), handler_(std::move(handler)) {
  const std::scoped_lock turn(turns());
  number_ = static_cast<amqp_channel_t>(first_channel + line_->channels.size());
  if (number_ != first_channel) connection().open_channel(number_);
  line_->channels.push_back(this);
}

Channel::~Channel() {
  const std::scoped_lock turn(turns());
  line_->channels[number_ - first_channel] = nullptr;
}

bool Channel::await_news(Duration patience) {
  if (turns().shared()) return await_news_among_others(patience);
  while (const auto frame = connection().next_frame(patience)) {
    if (handler_(*frame)) return true;
  }
  return false;
}

bool Channel::await_news_among_others(Duration patience) {
  const auto deadline = Clock::now() + patience;
  has_news_ = false;
  for (auto left = patience; !has_news_ && left > -overrun; left = deadline - Clock::now()) {
    if (const auto frame = connection().next_frame(0ns)) {
      route(*frame);
    } else if (left > 0ns) {
      wait(POLLIN, left, [this] { return has_news_ || connection().has_buffered(); });
    } else {
      break;
    }
  }
  // The socket tells nobody of what the library has already taken from it.
  turns().wake_others();
  return has_news_;
}

void Channel::route(const amqp_frame_t& frame) {
  const auto index = static_cast<std::size_t>(frame.channel - first_channel);
  auto* const owner = index < line_->channels.size() ? line_->channels[index] : nullptr;
  if (owner == nullptr || !owner->handler_(frame)) return;
  owner->has_news_ = true;
  if (owner == this) return;
  turns().wake_others();
  turns().make_way();
}

int Channel::await_socket(Duration patience) {
  constexpr short events = POLLIN | POLLOUT;
  if (!turns().shared()) return wait_for_events(connection().socket(), events, patience);
  if (const int ready = wait_for_events(connection().socket(), events, 0ns)) return ready;
  wait(events, patience, [] { return false; });
  // Another stream may have been first to the room.
  return wait_for_events(connection().socket(), events, 0ns);
}

void Channel::wait(short events, Duration patience, const std::function<bool()>& done) {
  watched_.assign({{connection().socket(), events, 0}});
  turns().wait(watched_, patience, done);
}

}  // namespace mwbench::rabbit
