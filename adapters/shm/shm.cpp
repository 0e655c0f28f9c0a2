#include <fcntl.h>
#include <fmt/format.h>

#include "mwbench/adapter.hpp"
#include "mwbench/stream_settings.hpp"
#include "ring.hpp"

namespace mwbench::adapters {
namespace {

Mapping map_doorbell(int memory) { return {memory, 0, sizeof(Doorbell), Mapping::Use::prefaulted}; }

class ShmSubscriber final : public Subscriber {
 public:
  explicit ShmSubscriber(const Topic& topic)
      : memory_(make_shared_memory(Ring::offset_of(topic.publishers, topic.workload.max_size))),
        doorbell_(map_doorbell(memory_.get())) {
    while (rings_.size() < topic.publishers) {
      rings_.emplace_back(memory_.get(), rings_.size(), topic.workload.max_size);
    }
    next_ = rings_.begin();
  }

  std::string address() const override { return fmt::format("/proc/{}/fd/{}", getpid(), memory_.get()); }

  bool receive(Sink& sink, Duration patience) override {
    const auto found = [this] { return find_message(); };
    if (!found() && (patience == 0ns || !doorbell_.as<Doorbell>()->wait(found, patience))) return false;
    next_->read(sink);
    // Publishers take turns, so that a busy one starves no other.
    advance();
    return true;
  }

 private:
  bool find_message() {
    const auto first = next_;
    while (!next_->has_message()) {
      advance();
      if (next_ == first) return false;
    }
    return true;
  }

  void advance() {
    if (++next_ == rings_.end()) next_ = rings_.begin();
  }

  Descriptor memory_;
  Mapping doorbell_;
  std::vector<Ring> rings_;
  std::vector<Ring>::iterator next_;
};

class ShmPublisher final : public Publisher {
 public:
  /// With `batched`, a sleeping subscriber is woken only for every 64 KiB and by `flush`. One that is woken
  /// for each message costs the publisher a system call, and then fights it for each cache line.
  ShmPublisher(const Topic& topic, const std::vector<std::string>& addresses, bool batched)
      : batched_(batched) {
    for (const auto& address : addresses) {
      const Descriptor memory(checked(open(address.c_str(), O_RDWR | O_CLOEXEC), "open a subscriber's ring"));
      paths_.push_back(
          {Ring(memory.get(), topic.publisher, topic.workload.max_size), map_doorbell(memory.get())});
    }
  }

  bool publish(Bytes message, Duration patience) override {
    for (; next_ < paths_.size(); ++next_) {
      auto& path = paths_[next_];
      if (!path.ring.write(message, patience)) return false;
      if (!batched_ || path.ring.ended_a_batch()) path.wake_subscriber();
    }
    next_ = 0;
    return true;
  }

  bool flush(Duration /*patience*/) override {
    for (const auto& path : paths_) path.wake_subscriber();
    return true;
  }

 private:
  struct Path {
    void wake_subscriber() const { doorbell.as<Doorbell>()->ring(); }

    Ring ring;
    Mapping doorbell;
  };

  bool batched_;
  std::vector<Path> paths_;
  std::size_t next_ = 0;
};

class ShmTransport final : public Transport {
 public:
  explicit ShmTransport(const Session& session) : tuned_(session.options.tuned()) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& topic) override {
    describe_rings(topic);
    return std::make_unique<ShmSubscriber>(topic);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& topic,
                                            const std::vector<std::string>& addresses) override {
    describe_rings(topic);
    return std::make_unique<ShmPublisher>(topic, addresses, batches(topic));
  }

  Properties describe() const override { return description_; }

 private:
  bool batches(const Topic& topic) const { return tuned_ && topic.workload.flood; }

  void describe_rings(const Topic& topic) {
    describe_stream(description_, topic,
                    {{"slots", std::to_string(Ring::slots_for(topic.workload.max_size))},
                     {"batched_wakeups", batches(topic) ? "true" : "false"}});
  }

  bool tuned_;
  Properties description_;
};

}  // namespace

Adapter shm() {
  return {.name = "shm",
          .summary = "Baseline: a shared-memory ring a subscriber; one copy in, read in place",
          .assess = [](const Options&, const Workload&) { return Traits{.zero_copy = true}; },
          .open = open_as<ShmTransport>,
          .abilities = {.fan_in = true, .streams = true}};
}

}  // namespace mwbench::adapters
