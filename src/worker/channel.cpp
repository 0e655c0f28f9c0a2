#include "worker/channel.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cerrno>
#include <charconv>

#include "system/files.hpp"
#include "worker/board.hpp"

namespace mwbench {
namespace {

constexpr std::size_t longest_message = 64 << 20;
constexpr std::size_t length_digits = 10;
constexpr Duration waiting_slice = 50ms;

std::string header_for(std::size_t length) {
  return fmt::format("mwbench {:04} {:0{}}\n", protocol_version, length, length_digits);
}

}  // namespace

Channel Channel::from_standard_streams() {
  const auto copy = [](int stream) {
    return Descriptor(
        checked(fcntl(stream, F_DUPFD_CLOEXEC, board_descriptor + 1), "copy a standard stream"));
  };
  Channel channel(copy(STDIN_FILENO), copy(STDOUT_FILENO));
  dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return channel;
}

void Channel::limit_silence(Duration longest) {
  longest_silence_ = longest;
  checked(fcntl(output_.get(), F_SETFL, O_NONBLOCK), "limit the wait for a channel");
}

bool Channel::wait_for(int descriptor, int events, const std::function<void()>& meanwhile) const {
  if (!longest_silence_) return true;
  // Counted in slices, so that time for which this process was itself stopped is no silence.
  for (auto left = *longest_silence_; left > 0ns; left -= waiting_slice) {
    if (wait_for_events(descriptor, events, waiting_slice) != 0) return true;
    if (meanwhile) meanwhile();
  }
  return false;
}

bool Channel::send_body(const std::string& body) {
  const auto frame = header_for(body.size()) + body;
  for (std::string_view rest = frame; !rest.empty();) {
    const auto written = write(output_.get(), rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR && (errno != EAGAIN || !wait_for(output_.get(), POLLOUT, {}))) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> Channel::receive_body(const std::function<void()>& meanwhile) {
  std::size_t length = 0;
  for (auto header = header_for(0); length == 0;) {
    if (!read_exactly(header, meanwhile)) return std::nullopt;
    std::from_chars(&header.back() - length_digits, &header.back(), length);
    if (header != header_for(length) || length > longest_message) {
      throw Failure(fmt::format("the other executable does not speak version {} of the worker protocol",
                                protocol_version));
    }
  }
  std::string body(length, '\0');
  if (!read_exactly(body, meanwhile)) return std::nullopt;
  return body;
}

bool Channel::read_exactly(std::string& bytes, const std::function<void()>& meanwhile) {
  for (std::size_t filled = 0; filled < bytes.size();) {
    if (!wait_for(input_.get(), POLLIN, meanwhile)) return false;
    const auto got = read(input_.get(), &bytes[filled], bytes.size() - filled);
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (got <= 0) return false;
    filled += static_cast<std::size_t>(got);
  }
  return true;
}

}  // namespace mwbench
