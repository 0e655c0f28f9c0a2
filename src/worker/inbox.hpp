#pragma once

#include "worker/echoer.hpp"
#include "worker/payload.hpp"
#include "worker/recorder.hpp"

namespace mwbench {

/// The end of the paths that lead to one subscriber: stamps, echoes, checks and records each message, and
/// posts the progress.
class Inbox final : public Sink {
 public:
  /// `logs` has one for each publisher of the topic. `pattern` is for checking.
  /// `echoer` and `progress_bell` may be null.
  Inbox(Node& node, const std::vector<LogPlace>& logs, const Payload& pattern, Echoer* echoer,
        Doorbell* progress_bell);
  virtual ~Inbox() = default;

  void deliver(Bytes message) override;
  void fail(const std::string& cause) override { node_.fail(cause); }

  /// One turn of the receive mode: at most one slice long. False if nothing came.
  bool receive_from(Subscriber& subscriber) {
    if (mode_ == ReceiveMode::event) return subscriber.receive(*this, patience_);
    return poll(subscriber);
  }

  /// Of the last delivery; for the thread that receives.
  TimePoint last_stamp() const { return stamp_; }

 private:
  /// One publisher's messages.
  struct Lane {
    void note_progress(Identity identity);
    void note_out_of_turn(Identity identity);

    Recorder<Arrival> recorder;
    /// Which recent numbers are missing, so that a duplicate is not taken for a latecomer.
    std::vector<bool> gaps;
    std::uint64_t reached = 0;
  };

  bool poll(Subscriber& subscriber);

  Node& node_;
  const Payload& pattern_;
  Echoer* echoer_;
  Doorbell* progress_bell_;
  ReceiveMode mode_;
  std::uint64_t first_tag_;
  /// A receiver that a flood keeps busy never sleeps, so at SCHED_FIFO it would starve the other streams'.
  TimePoint next_yield_;
  std::vector<Lane> lanes_;

  Duration patience_ = patience_slice;
  TimePoint stamp_;
  TimePoint called_;
  TimePoint next_poll_;
  std::uint32_t empty_polls_ = 0;
};

}  // namespace mwbench
