#include "shm_files.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>

#include "mwbench/errors.hpp"

// A segment or port called STEM consists of STEM, the lock STEM_el that its owner holds, and for a
// port sem.STEM_mutex. The files of data-sharing are fast_datasharing_GUIDPREFIX_ENTITY.

namespace mwbench::fast_dds {
namespace {

namespace fs = std::filesystem;

using dev_shm::entries_of;
using dev_shm::folder;

constexpr std::string_view lock_suffix = "_el";

/// The stem of a lock file of Fast-DDS, or nothing for any other file.
std::string stem_locked_by(const fs::path& file) {
  const auto name = file.filename().string();
  const bool of_library = name.starts_with("fastrtps_") || name.starts_with("fastdds_");
  if (!of_library || !name.ends_with(lock_suffix)) return {};
  return name.substr(0, name.size() - lock_suffix.size());
}

std::set<std::string> stems_locked_by_this_process() {
  std::set<std::string> stems;
  for (const auto& file : dev_shm::open_files()) stems.insert(stem_locked_by(file));
  stems.erase("");
  return stems;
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
    return dev_shm::is_locked(fs::path(folder) / (stem + std::string(lock_suffix)));
  });

  std::error_code gone;
  for (const auto& file : entries_of(folder)) {
    auto name = file.filename().string();
    if (name.starts_with("sem.")) name.erase(0, 4);
    const bool claimed = stems.contains(name) || stems.contains(name.substr(0, name.rfind('_')));
    if (claimed && dev_shm::is_ours(file)) fs::remove(file, gone);
  }
  fs::remove(claim, gone);
}

}  // namespace

std::string shared_memory_shortage(std::uint64_t bytes) { return dev_shm::shortage("fastdds", bytes, "udp"); }

ShmClaim::ShmClaim() : locked_before_(stems_locked_by_this_process()) {}

ShmClaim::~ShmClaim() { remove_claimed(claim_.path); }

bool ShmClaim::record(const std::string& guid_prefix) {
  std::string made;
  for (const auto& stem : stems_locked_by_this_process()) {
    if (!locked_before_.contains(stem)) made += stem + '\n';
  }
  const auto list = fmt::format("{}fast_datasharing_{}\n", made, guid_prefix);
  checked(write(claim_.file.get(), list.data(), list.size()), "write to /dev/shm");
  return !made.empty();
}

void sweep_shared_memory() {
  for (const auto& claim : dev_shm::abandoned_claims("fastdds")) remove_claimed(claim);
}

}  // namespace mwbench::fast_dds
