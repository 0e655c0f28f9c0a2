#include "shm_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

// A segment or port called STEM consists of STEM, the lock STEM_el that its owner holds, and for a
// port sem.STEM_mutex. The files of data-sharing are fast_datasharing_GUIDPREFIX_ENTITY.

namespace mwbench::fast_dds {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder = "/dev/shm";
constexpr std::string_view lock_suffix = "_el";

constexpr std::string_view claim_prefix = "mwbench_fastdds_";

std::vector<fs::path> entries_of(const fs::path& directory) {
  std::error_code absent;
  return {fs::directory_iterator(directory, absent), fs::directory_iterator()};
}

/// The stem of a lock file of Fast-DDS, or nothing for any other file.
std::string stem_locked_by(const fs::path& file) {
  const auto name = file.filename().string();
  const bool of_library = name.starts_with("fastrtps_") || name.starts_with("fastdds_");
  if (file.parent_path() != folder || !of_library || !name.ends_with(lock_suffix)) return {};
  return name.substr(0, name.size() - lock_suffix.size());
}

std::set<std::string> stems_locked_by_this_process() {
  std::set<std::string> stems;
  for (const auto& descriptor : entries_of("/proc/self/fd")) {
    std::error_code closed;
    stems.insert(stem_locked_by(fs::read_symlink(descriptor, closed)));
  }
  stems.erase("");
  return stems;
}

bool is_locked(const fs::path& file) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return opened && flock(opened.get(), LOCK_SH | LOCK_NB) != 0;
}

bool is_ours(const fs::path& file) {
  struct stat status{};
  return lstat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

/// A process that was killed while making its participant had no time to list anything. Its files
/// are then known only by their age.
std::set<std::string> stems_made_just_after(const fs::path& claim) {
  constexpr auto longest_start = 2s;
  std::error_code gone;
  const auto start = fs::last_write_time(claim, gone);
  std::set<std::string> stems;
  for (const auto& file : entries_of(folder)) {
    const auto made = fs::last_write_time(file, gone);
    if (made >= start && made < start + longest_start) stems.insert(stem_locked_by(file));
  }
  stems.erase("");
  return stems;
}

void remove_claimed(const fs::path& claim) {
  std::ifstream list(claim);
  if (!list) return;
  std::set<std::string> stems{std::istream_iterator<std::string>(list), {}};
  if (stems.empty()) stems = stems_made_just_after(claim);
  // Someone else may have taken over a dead process's port.
  std::erase_if(stems, [](const auto& stem) {
    return is_locked(fs::path(folder) / (stem + std::string(lock_suffix)));
  });

  std::error_code gone;
  for (const auto& file : entries_of(folder)) {
    auto name = file.filename().string();
    if (name.starts_with("sem.")) name.erase(0, 4);
    const bool claimed = stems.contains(name) || stems.contains(name.substr(0, name.rfind('_')));
    if (claimed && is_ours(file)) fs::remove(file, gone);
  }
  fs::remove(claim, gone);
}

}  // namespace

std::string shared_memory_shortage(std::uint64_t bytes) {
  std::error_code error;
  const auto space = fs::space(folder, error);
  const std::uint64_t available = error ? 0 : space.available;
  if (bytes <= available) return {};
  constexpr double mebibyte = 1 << 20;
  return fmt::format(
      "fastdds needs {:.1f} MiB in {}, which has {:.1f} MiB free; enlarge it (docker run --shm-size, or "
      "mount -o remount,size=), or use path=udp",
      static_cast<double>(bytes) / mebibyte, folder, static_cast<double>(available) / mebibyte);
}

ShmClaim::ShmClaim() : locked_before_(stems_locked_by_this_process()) {
  auto name = fmt::format("{}/{}XXXXXX", folder, claim_prefix);
  file_ = Descriptor(checked(mkostemp(name.data(), O_CLOEXEC), "make a file in /dev/shm"));
  path_ = name;
  flock(file_.get(), LOCK_EX);
}

ShmClaim::~ShmClaim() { remove_claimed(path_); }

bool ShmClaim::record(const std::string& guid_prefix) {
  std::string made;
  for (const auto& stem : stems_locked_by_this_process()) {
    if (!locked_before_.contains(stem)) made += stem + '\n';
  }
  const auto list = fmt::format("{}fast_datasharing_{}\n", made, guid_prefix);
  checked(write(file_.get(), list.data(), list.size()), "write to /dev/shm");
  return !made.empty();
}

void sweep_shared_memory() {
  for (const auto& file : entries_of(folder)) {
    if (file.filename().string().starts_with(claim_prefix) && is_ours(file) && !is_locked(file))
      remove_claimed(file);
  }
}

}  // namespace mwbench::fast_dds
