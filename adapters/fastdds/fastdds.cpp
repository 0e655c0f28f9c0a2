#include <fastdds/dds/subscriber/DataReaderListener.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>

#include "participant.hpp"

namespace mwbench::fast_dds {
namespace {

class FastSubscriber final : public Subscriber, private api::DataReaderListener {
 public:
  FastSubscriber(Participant& participant, const Topic& topic, const Session& /*session*/)
      : sample_{.storage = std::vector<std::byte>(topic.workload.max_size)},
        reader_(participant.make_reader(topic)) {}

  bool receive(Sink& sink, Duration patience) override {
    if (patience > 0ns && !reader_->wait_for_unread_message(to_time(patience))) return false;
    return deliver_next(*reader_, sink);
  }

  void listen(Sink& sink) override {
    sink_ = &sink;
    reader_->set_listener(this, api::StatusMask::data_available());
  }

 private:
  bool deliver_next(api::DataReader& reader, Sink& sink) {
    for (;;) {
      const auto code = reader.take_next_sample(&sample_, &info_);
      if (code == codes::RETCODE_NO_DATA || code == codes::RETCODE_TIMEOUT) return false;
      if (code != codes::RETCODE_OK) {
        throw Failure(fmt::format("Fast-DDS cannot take a message: return code {}", number_of(code)));
      }
      // A sample without data only tells that a writer has gone.
      if (info_.valid_data) break;
    }
    sink.deliver(sample_.bytes);
    return true;
  }

  void on_data_available(api::DataReader* reader) override {
    try {
      while (deliver_next(*reader, *sink_)) continue;
    } catch (const Failure& failure) {
      sink_->fail(failure.what());
    }
  }

  Sample sample_;
  api::SampleInfo info_;
  Sink* sink_ = nullptr;
  /// Last, so that callbacks have ended before the rest is destroyed.
  Owned<api::DataReader> reader_;
};

class FastPublisher final : public Publisher {
 public:
  explicit FastPublisher(Owned<api::DataWriter> writer) : writer_(std::move(writer)) {}

  bool publish(Bytes message, Duration patience) override {
    sample_.bytes = message;
    return dds::write_within(patience, [this] { return try_write(); });
  }

  bool flush(Duration patience) override {
    return writer_->wait_for_acknowledgments(to_time(patience)) == codes::RETCODE_OK;
  }

 private:
  bool try_write() {
    const auto code = writer_->write(&sample_, api::HANDLE_NIL);
    if (code == codes::RETCODE_OK) return true;
    if (code == codes::RETCODE_TIMEOUT || code == codes::RETCODE_OUT_OF_RESOURCES) return false;
    throw Failure(
        fmt::format("Fast-DDS cannot write {} bytes: return code {}", sample_.bytes.size(), number_of(code)));
  }

  Sample sample_;
  Owned<api::DataWriter> writer_;
};

using FastTransport = dds::TransportOf<Participant, FastSubscriber, FastPublisher>;

Traits assess(const Options& options, const Workload& workload) {
  const Settings settings(options, workload);
  // Fast-DDS would load such a file without complaint and use none of it.
  if (options.has("profile") && dds::profile_text(options).find("is_default_profile") == std::string::npos) {
    throw UsageError(
        fmt::format("fastdds: {} has no default profile; mark those to use with is_default_profile=\"true\"",
                    options.text("profile")));
  }
  auto traits = dds::common_traits(options, workload);
  if (settings.keep_last) traits.guarantee = Delivery::best_effort;
  if (workload.several_hosts && settings.path != Path::udp) {
    traits.unsupported = fmt::format("path={} needs memory that hosts do not share", options.text("path"));
  }
  if (traits.unsupported.empty())
    traits.unsupported = shared_memory_shortage(shared_memory_needed(settings, workload));
  return traits;
}

}  // namespace
}  // namespace mwbench::fast_dds

namespace mwbench::adapters {

Adapter fastdds() {
  return {.name = "fastdds",
          .summary = "DDS by eProsima, peer to peer over UDP or shared memory",
          .library = "Fast-DDS " MWBENCH_FASTDDS_VERSION,
          .options = fast_dds::option_table(),
          .assess = fast_dds::assess,
          .open = open_as<fast_dds::FastTransport>,
          .sweep = fast_dds::sweep_shared_memory,
          .abilities = dds::abilities};
}

}  // namespace mwbench::adapters
