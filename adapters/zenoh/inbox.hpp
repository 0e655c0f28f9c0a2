#pragma once

#include <zenoh.h>

#include <condition_variable>
#include <mutex>
#include <vector>

#include "mwbench/transport.hpp"
#include "pool.hpp"

namespace mwbench::zen {

/// Calls `use` with each piece of a payload. One that came in fragments has several.
template <typename Use>
void for_each_slice(const z_loaned_bytes_t* payload, Use use) {
  auto slices = z_bytes_get_slice_iterator(payload);
  for (z_view_slice_t slice; z_bytes_slice_iterator_next(&slices, &slice);) {
    use(std::as_bytes(std::span(z_slice_data(z_loan(slice)), z_slice_len(z_loan(slice)))));
  }
}

/// Carries messages from Zenoh's callback to the thread that receives. Zenoh's own channel has no timed
/// wait, and each sample in it would pin a whole receive buffer.
class Inbox {
 public:
  /// If messages are in `shared` memory it holds on to them, and otherwise it copies them.
  Inbox(std::size_t most_bytes, bool shared) : most_bytes_(most_bytes), shared_(shared) {}
  Inbox(const Inbox&) = delete;
  ~Inbox() {
    for (auto* batch : {&filling_, &draining_}) {
      for (auto& payload : batch->held) z_drop(z_move(payload));
    }
  }

  /// Waits while the inbox is full, which holds the link, and so the publisher, back.
  void push(const z_loaned_bytes_t* payload) {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [this] { return filling_.bytes.size() < most_bytes_ || closed_; });
    if (closed_) return;
    auto& bytes = filling_.bytes;
    if (shared_) {
      z_bytes_clone(&filling_.held.emplace_back(), payload);
    } else {
      for_each_slice(payload, [&](Bytes slice) { bytes.insert(bytes.end(), slice.begin(), slice.end()); });
    }
    filling_.ends.push_back(bytes.size());
    lock.unlock();
    filled_.notify_one();
  }

  bool deliver_one(Sink& sink, Duration patience) {
    if (next_ == draining_.ends.size() && !refill(patience)) return false;
    if (shared_) {
      auto& payload = draining_.held[next_++];
      sink.deliver(shared_bytes(z_loan(payload)));
      z_drop(z_move(payload));
      return true;
    }
    const auto begin = next_ == 0 ? 0 : draining_.ends[next_ - 1];
    const auto end = draining_.ends[next_++];
    sink.deliver(Bytes(draining_.bytes).subspan(begin, end - begin));
    return true;
  }

  /// From now on `push` neither waits nor keeps anything.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    emptied_.notify_all();
  }

 private:
  struct Batch {
    std::vector<std::byte> bytes;
    /// One for each message.
    std::vector<std::size_t> ends;
    std::vector<z_owned_bytes_t> held;
  };

  bool refill(Duration patience) {
    std::unique_lock lock(mutex_);
    const auto ready = [this] { return !filling_.ends.empty(); };
    if (!ready() && (patience <= 0ns || !filled_.wait_for(lock, patience, ready))) return false;
    std::swap(filling_, draining_);
    filling_.bytes.clear();
    filling_.ends.clear();
    filling_.held.clear();
    next_ = 0;
    lock.unlock();
    emptied_.notify_all();
    return true;
  }

  std::size_t most_bytes_;
  bool shared_;
  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable emptied_;
  bool closed_ = false;
  Batch filling_;
  Batch draining_;
  std::size_t next_ = 0;
};

}  // namespace mwbench::zen
