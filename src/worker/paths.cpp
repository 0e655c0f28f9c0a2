#include "worker/paths.hpp"

#include <fmt/format.h>

namespace mwbench {

Paths::Paths(Node& node)
    : node_(node), pattern_(node.job.seed, node.job.settings.verify ? node.job.workload.max_size : 0) {
  for (std::size_t path = 0; path < node.job.settings.subscribers; ++path) {
    ends_.push_back(&node.board.deliveries(node.job.source(), path).state);
  }
}

void Paths::add_reply(std::unique_ptr<Subscriber> subscriber) {
  const auto log = node_.board.returns(node_.job.source(), readers_.size());
  auto& reader = *readers_.emplace_back(
      new Reader{{node_, {log}, pattern_, nullptr, node_.job.has_reply_threads() ? &progress_bell_ : nullptr},
                 std::move(subscriber)});
  if (node_.job.session.options.listener()) reader.subscriber->listen(reader.inbox);
}

void Paths::start_reading() {
  if (node_.job.session.options.listener()) return;
  if (readers_.size() == 1 && !node_.job.has_reply_threads()) {
    inline_reader_ = readers_.front().get();
    return;
  }
  for (const auto& reader : readers_) {
    reader->thread = std::jthread([this, own = reader.get()](const std::stop_token& stop) {
      try {
        while (!stop.stop_requested() && !node_.control.leaving()) own->inbox.receive_from(*own->subscriber);
      } catch (const std::exception& error) {
        node_.fail(error.what());
      }
    });
  }
}

void Paths::close() {
  for (const auto& reader : readers_) reader->thread.request_stop();
  inline_reader_ = nullptr;
  readers_.clear();
}

std::uint64_t Paths::missing() const {
  std::uint64_t total = 0;
  for (const auto* path : ends_) total += path->missing;
  return total;
}

std::uint64_t Paths::activity() const {
  std::uint64_t total = 0;
  for (const auto* path : ends_) total += path->reached - path->missing;
  return total;
}

std::string Paths::describe_silence() const {
  const auto slowest =
      std::ranges::min_element(ends_, {}, [](const auto* path) { return path->reached.load(); });
  return fmt::format("{} subscriber {}", readers_.empty() ? "nothing reached" : "no reply came from",
                     slowest - ends_.begin());
}

void Paths::sleep_for(std::uint64_t target) {
  if (readers_.empty()) return std::this_thread::sleep_for(200us);
  progress_bell_.wait([&] { return reached() >= target; }, patience_slice);
}

}  // namespace mwbench
