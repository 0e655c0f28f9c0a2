#include "runtime.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/un.h>

#include <cstring>
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_hoofs/platform/mman.hpp>
#include <iceoryx_hoofs/platform/socket.hpp>
#include <iceoryx_posh/internal/runtime/posh_runtime_impl.hpp>
#include <mutex>
#include <optional>

#include "mwbench/errors.hpp"

namespace mwbench::ice {
namespace {

/// Where isolation.cpp keeps the joined RouDi's names. Empty while there is none.
std::string roudi_folder;

/// iceoryx's own runtime is a static that can never leave one RouDi for another.
class Runtime final : public iox::runtime::PoshRuntimeImpl {
 public:
  explicit Runtime(const iox::RuntimeName_t& name) : PoshRuntimeImpl(&name) {
    current = this;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): iceoryx fixes the signature.
    setRuntimeFactory([](iox::cxx::optional<const iox::RuntimeName_t*>) -> PoshRuntime& { return *current; });
  }

 private:
  static inline Runtime* current = nullptr;
};

class Membership {
 public:
  explicit Membership(const std::string& url) {
    if (!url.starts_with("/proc/") || access((url + "/roudi").c_str(), W_OK) != 0) {
      throw Failure("the private iox-roudi has no socket in " + url);
    }
    roudi_folder = url;
    iox::log::LogManager::GetLogManager().SetDefaultLogLevel(iox::log::LogLevel::kWarn,
                                                             iox::log::LogLevelOutput::kHideLogLevel);
    // Both sides put "/tmp/" before the name to get this process's socket and lock.
    const auto name = fmt::format("..{}/worker_{}", url, getpid());
    if (access(("/tmp/.." + url).c_str(), W_OK) != 0) {
      throw Failure("iceoryx needs /tmp to be a folder, and not a link to one");
    }
    runtime_.emplace(iox::RuntimeName_t(iox::cxx::TruncateToCapacity, name));
  }
  Membership(const Membership&) = delete;
  ~Membership() {
    runtime_.reset();
    iox::rp::BaseRelativePointer::unregisterAll();
    roudi_folder.clear();
  }

 private:
  std::optional<Runtime> runtime_;
};

}  // namespace

std::shared_ptr<void> join_roudi(const std::string& url) {
  static std::mutex mutex;
  static std::weak_ptr<Membership> joined;
  const std::scoped_lock lock(mutex);
  auto membership = joined.lock();
  if (!membership) joined = membership = std::make_shared<Membership>(url);
  if (url != roudi_folder) throw Failure("this process already uses another iox-roudi");
  return membership;
}

}  // namespace mwbench::ice

// These two take the place of libiceoryx_platform's, through which a client reaches every fixed name.
// Cyclone DDS may use iceoryx too, and then gets the usual behaviour.

int iox_connect(int socket, const sockaddr* address, socklen_t length) {
  const auto& folder = mwbench::ice::roudi_folder;
  if (folder.empty()) return connect(socket, address, length);
  sockaddr_un moved{.sun_family = AF_UNIX};
  (folder + "/roudi").copy(moved.sun_path, sizeof moved.sun_path - 1);
  return connect(socket, reinterpret_cast<const sockaddr*>(&moved), sizeof moved);
}

int iox_shm_open(const char* name, int flags, mode_t mode) {
  const auto& folder = mwbench::ice::roudi_folder;
  if (folder.empty()) return shm_open(name, flags, mode);
  return open((folder + "/shm_" + (name + std::strspn(name, "/"))).c_str(), flags | O_CLOEXEC, mode);
}
