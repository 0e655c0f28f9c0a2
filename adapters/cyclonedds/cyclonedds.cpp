#include <dds/version.h>

#include <algorithm>

#include "configuration.hpp"
#include "participant.hpp"

namespace mwbench::cyclone {
namespace {

/// Samples to take into. Cyclone gives each a buffer at first use, and reuses it.
class Samples {
 public:
  explicit Samples(std::size_t count) : samples_(count), infos_(count) {
    for (auto& sample : samples_) pointers_.push_back(&sample);
  }
  Samples(const Samples&) = delete;
  ~Samples() {
    for (auto& sample : samples_) mwbench_Sample_free(&sample, DDS_FREE_CONTENTS);
  }

  /// Returns how many it took, some of which may have held no message.
  std::size_t take(dds_entity_t reader, Sink& sink) {
    const std::size_t count =
        must(dds_take(reader, pointers_.data(), infos_.data(), size(), size()), "take messages");
    for (std::size_t i = 0; i < count; ++i) {
      const auto& data = samples_[i].data;
      // A sample without data only tells that a writer has gone.
      if (infos_[i].valid_data) sink.deliver(std::as_bytes(std::span(data._buffer, data._length)));
    }
    return count;
  }

  std::size_t size() const { return samples_.size(); }

 private:
  std::vector<mwbench_Sample> samples_;
  std::vector<dds_sample_info_t> infos_;
  std::vector<void*> pointers_;
};

class CycloneSubscriber final : public Subscriber {
 public:
  CycloneSubscriber(Participant& participant, const Topic& topic, const Session& session)
      : samples_(samples_per_take(topic.workload)), reader_(participant.make_reader(topic)) {
    if (!session.options.listener()) waitset_.emplace(participant.make_waitset(reader_));
  }

  bool receive(Sink& sink, Duration patience) override {
    // Any take resets the status that the waitset watches, also one that leaves messages behind.
    if (samples_.take(reader_.get(), sink) > 0) return true;
    if (patience <= 0ns) return false;
    return must(dds_waitset_wait(waitset_->get(), nullptr, 0, patience.count()), "wait for a message") > 0 &&
           samples_.take(reader_.get(), sink) > 0;
  }

  void listen(Sink& sink) override {
    sink_ = &sink;
    const std::unique_ptr<dds_listener_t, decltype(&dds_delete_listener)> listener(dds_create_listener(this),
                                                                                   dds_delete_listener);
    dds_lset_data_available(listener.get(), [](dds_entity_t reader, void* self) {
      static_cast<CycloneSubscriber*>(self)->take_all(reader);
    });
    must(dds_set_listener(reader_.get(), listener.get()), "set a listener");
  }

 private:
  /// All are copied before the first is stamped, so only small messages are taken together.
  static std::size_t samples_per_take(const Workload& workload) {
    constexpr std::size_t bytes_per_take = 16 << 10;
    return std::clamp<std::size_t>(bytes_per_take / workload.max_size, 1, workload.flood ? 128 : 8);
  }

  void take_all(dds_entity_t reader) {
    try {
      while (samples_.take(reader, *sink_) == samples_.size()) continue;
    } catch (const Failure& failure) {
      sink_->fail(failure.what());
    }
  }

  Samples samples_;
  Sink* sink_ = nullptr;
  Entity reader_;
  std::optional<Entity> waitset_;
};

class CyclonePublisher final : public Publisher {
 public:
  explicit CyclonePublisher(Entity writer) : writer_(std::move(writer)) {}

  bool publish(Bytes message, Duration patience) override {
    const auto sample = sample_of(message);
    return dds::write_within(patience,
                             [&] { return in_time(dds_write(writer_.get(), &sample), "write a message"); });
  }

  bool flush(Duration patience) override {
    dds_write_flush(writer_.get());
    return in_time(dds_wait_for_acks(writer_.get(), patience.count()), "wait for acknowledgements");
  }

 private:
  static bool in_time(dds_return_t code, std::string_view action) {
    if (code == DDS_RETCODE_TIMEOUT) return false;
    must(code, action);
    return true;
  }

  Entity writer_;
};

using CycloneTransport = dds::TransportOf<Participant, CycloneSubscriber, CyclonePublisher>;

Traits assess(const Options& options, const Workload& workload) {
  check_profile(options);
  return dds::common_traits(options, workload);
}

}  // namespace
}  // namespace mwbench::cyclone

namespace mwbench::adapters {

Adapter cyclonedds() {
  return {
      .name = "cyclonedds",
      .summary = "DDS by Eclipse, peer to peer over UDP",
      .library = "Cyclone DDS " DDS_VERSION,
      .options = dds::with_common_options(
          {{"batch", OptionKind::boolean, "In a flood, fill each packet before sending it; on when tuned"}}),
      .assess = cyclone::assess,
      .open = open_as<cyclone::CycloneTransport>,
      .abilities = dds::abilities};
}

}  // namespace mwbench::adapters
