// Preloaded into a worker, it plants a slowdown of known size from outside the product: every
// SLOW_SEND_EVERY-th send on a socket first spins for SLOW_SEND_NS nanoseconds.

#include <dlfcn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

namespace {

long setting(const char* name, long otherwise) noexcept {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::strtol(text, nullptr, 10);
}

const std::chrono::nanoseconds delay(setting("SLOW_SEND_NS", 0));
const long every = setting("SLOW_SEND_EVERY", 1);

void hold_back() {
  // Only the main thread's sends are messages. A library's own threads send heartbeats and the like.
  thread_local const bool is_main = gettid() == getpid();
  thread_local long sends = 0;
  if (!is_main || ++sends % every != 0) return;
  const auto until = std::chrono::steady_clock::now() + delay;
  while (std::chrono::steady_clock::now() < until) continue;
}

template <auto& Function, typename... Arguments>
ssize_t call_late(const char* name, Arguments... arguments) {
  static const auto original = reinterpret_cast<decltype(&Function)>(dlsym(RTLD_NEXT, name));
  hold_back();
  return original(arguments...);
}

}  // namespace

ssize_t send(int socket, const void* bytes, size_t size, int flags) {
  return call_late<send>("send", socket, bytes, size, flags);
}

ssize_t sendto(int socket, const void* bytes, size_t size, int flags, const sockaddr* to, socklen_t length) {
  return call_late<sendto>("sendto", socket, bytes, size, flags, to, length);
}

ssize_t sendmsg(int socket, const msghdr* message, int flags) {
  return call_late<sendmsg>("sendmsg", socket, message, flags);
}
