#include <fcntl.h>
#include <fmt/format.h>

#include "mwbench/adapter.hpp"
#include "ring.hpp"

namespace mwbench::adapters {
namespace {

class ShmSubscriber final : public Subscriber {
 public:
  explicit ShmSubscriber(std::size_t max_size)
      : memory_(make_shared_memory(Ring::bytes_for(max_size))), ring_(memory_.get(), max_size) {}

  std::string address() const override { return fmt::format("/proc/{}/fd/{}", getpid(), memory_.get()); }
  bool receive(Sink& sink, Duration patience) override { return ring_.read(sink, patience); }

 private:
  Descriptor memory_;
  Ring ring_;
};

class ShmPublisher final : public Publisher {
 public:
  ShmPublisher(const std::vector<std::string>& addresses, std::size_t max_size, bool batched) {
    for (const auto& address : addresses) {
      const Descriptor memory(checked(open(address.c_str(), O_RDWR | O_CLOEXEC), "open a subscriber's ring"));
      rings_.emplace_back(memory.get(), max_size, batched);
    }
  }

  bool publish(Bytes message, Duration patience) override {
    for (; next_ < rings_.size(); ++next_) {
      if (!rings_[next_].write(message, patience)) return false;
    }
    next_ = 0;
    return true;
  }

  bool flush(Duration /*patience*/) override {
    for (auto& ring : rings_) ring.wake_reader();
    return true;
  }

 private:
  std::vector<Ring> rings_;
  std::size_t next_ = 0;
};

class ShmTransport final : public Transport {
 public:
  explicit ShmTransport(const Session& session)
      : max_size_(session.workload.max_size), batched_(session.workload.flood && session.options.tuned()) {}

  std::unique_ptr<Subscriber> open_subscriber(const Topic& /*topic*/) override {
    return std::make_unique<ShmSubscriber>(max_size_);
  }

  std::unique_ptr<Publisher> open_publisher(const Topic& /*topic*/,
                                            const std::vector<std::string>& addresses) override {
    return std::make_unique<ShmPublisher>(addresses, max_size_, batched_);
  }

  Properties describe() const override {
    return {{"slots", std::to_string(Ring::slots_for(max_size_))},
            {"batched_wakeups", batched_ ? "true" : "false"}};
  }

 private:
  std::size_t max_size_;
  bool batched_;
};

}  // namespace

Adapter shm() {
  return {.name = "shm",
          .summary = "Baseline: a shared-memory ring a subscriber; one copy in, read in place",
          .assess = [](const Options&, const Workload&) { return Traits{}; },
          .open = open_as<ShmTransport>};
}

}  // namespace mwbench::adapters
