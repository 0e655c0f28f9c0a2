#pragma once

#include "mwbench/descriptor.hpp"
#include "worker/job.hpp"

namespace mwbench {

/// Raise it with any change to the messages, the board or the samples.
inline constexpr int protocol_version = 1;

/// Carries the messages between runner and worker: a line with the version and the length, then CBOR.
///
///     runner            worker
///     Job         ->    opens its subscribers      -> Reply
///     Peers       ->    opens its publisher        -> Reply
///     Proceed     ->    probes, warms up, measures -> Reply
///     Proceed     ->    closes its subscribers     -> Reply
///     end of input      closes the rest and exits
class Channel {
 public:
  struct Proceed {};

  Channel(Descriptor input, Descriptor output) : input_(std::move(input)), output_(std::move(output)) {}

  /// False if the other side is gone.
  template <typename Message>
  bool send(const Message& message);

  /// Blocks. Nothing at the end of input; throws a Failure for anything but a message of this version.
  template <typename Message>
  std::optional<Message> receive();

  int input() const { return input_.get(); }
  void close_output() { output_ = {}; }

 private:
  bool read_exactly(char* bytes, std::size_t count);

  Descriptor input_;
  Descriptor output_;
};

}  // namespace mwbench
