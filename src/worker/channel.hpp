#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mwbench/descriptor.hpp"

namespace mwbench {

/// Raise it with any change to the messages, the board or the samples.
inline constexpr int protocol_version = 2;

/// Carries messages between two mwbench processes: a line with the version and the length, then CBOR.
/// One without a body is only a sign of life. To a worker and back they are:
///
///     Jobs        ->    opens its subscribers      -> Reply
///     Peers       ->    opens its publishers       -> Reply
///     Proceed     ->    probes, warms up, measures -> Reply
///     Proceed     ->    closes its subscribers     -> Reply
///     end of input      closes the rest and exits
class Channel {
 public:
  Channel(Descriptor input, Descriptor output) : input_(std::move(input)), output_(std::move(output)) {}

  /// Takes the channel off the standard streams, where libraries print and read.
  static Channel from_standard_streams();

  /// From now on the other side counts as gone once it has kept this one waiting for so long.
  void limit_silence(Duration longest);

  /// False if the other side is gone.
  template <typename Message>
  bool send(const Message& message);
  bool send_sign_of_life() { return send_body(""); }

  /// Nothing if the other side is gone; throws a Failure for anything but a message of this version.
  /// With limited silence, `meanwhile` is called now and then, and can throw to give up.
  template <typename Message>
  std::optional<Message> receive(const std::function<void()>& meanwhile = {});

  int input() const { return input_.get(); }
  void close_output() { output_ = {}; }

 private:
  bool send_body(const std::string& body);
  std::optional<std::string> receive_body(const std::function<void()>& meanwhile);
  bool read_exactly(std::string& bytes, const std::function<void()>& meanwhile);
  bool wait_for(int descriptor, int events, const std::function<void()>& meanwhile) const;

  Descriptor input_;
  Descriptor output_;
  std::optional<Duration> longest_silence_;
};

}  // namespace mwbench
