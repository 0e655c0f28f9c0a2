// Preloaded into iox-roudi. iceoryx 2.0 fixes the names of its socket, locks and shared memory, so a host
// has room for one RouDi. This moves them all into the working directory, which is private.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

namespace {

template <typename Function>
Function* of_libc(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// "/tmp/roudi" becomes "roudi".
const char* moved(const char* path) {
  constexpr std::string_view fixed = "/tmp/";
  const std::string_view name = path;
  return name.starts_with(fixed) && name.rfind('/') < fixed.size() ? path + fixed.size() : path;
}

std::string in_proc(const std::string& entry) { return "/proc/" + std::to_string(getpid()) + "/" + entry; }

std::string link_for(const char* memory) { return std::string("shm_") + (memory + std::strspn(memory, "/")); }

[[gnu::constructor]] void announce_folder() {
  if (symlink(in_proc("cwd").c_str(), "isolated") != 0) _exit(1);
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized)
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, moved(path), flags, mode);
}

[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

int unlink(const char* path) noexcept { return unlinkat(AT_FDCWD, moved(path), 0); }

int remove(const char* path) noexcept { return of_libc<int(const char*)>("remove")(moved(path)); }

int bind(int socket, const sockaddr* address, socklen_t length) noexcept {
  sockaddr_un local{.sun_family = AF_UNIX};
  if (address->sa_family == AF_UNIX) {
    const char* path = moved(reinterpret_cast<const sockaddr_un*>(address)->sun_path);
    std::string_view(path).copy(local.sun_path, sizeof local.sun_path - 1);
    address = reinterpret_cast<const sockaddr*>(&local);
    length = sizeof local;
  }
  return of_libc<int(int, const sockaddr*, socklen_t)>("bind")(socket, address, length);
}

// The memory has no name, so it goes with its last user however that ends. Clients follow the link.
int shm_open(const char* name, int flags, mode_t /*mode*/) {
  const auto link = link_for(name);
  if ((flags & O_CREAT) == 0) return openat(AT_FDCWD, link.c_str(), flags);
  const int memory = memfd_create(link.c_str(), MFD_CLOEXEC);
  if (memory < 0 || symlink(in_proc("fd/" + std::to_string(memory)).c_str(), link.c_str()) != 0) return -1;
  return memory;
}

int shm_unlink(const char* name) { return unlink(link_for(name).c_str()); }
}
