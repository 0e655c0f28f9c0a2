#include "dev_shm.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "mwbench/errors.hpp"

namespace mwbench::dev_shm {
namespace {

namespace fs = std::filesystem;

std::string claim_prefix(std::string_view adapter) { return fmt::format("{}/mwbench_{}_", folder, adapter); }

}  // namespace

std::string shortage(std::string_view adapter, std::uint64_t bytes, std::string_view other_path) {
  std::error_code error;
  const auto space = fs::space(folder, error);
  const std::uint64_t available = error ? 0 : space.available;
  if (bytes <= available) return {};
  constexpr double mebibyte = 1 << 20;
  return fmt::format(
      "{} needs {:.1f} MiB in {}, which has {:.1f} MiB free; enlarge it (docker run --shm-size, or "
      "mount -o remount,size=), or use path={}",
      adapter, static_cast<double>(bytes) / mebibyte, folder, static_cast<double>(available) / mebibyte,
      other_path);
}

std::vector<fs::path> entries_of(const fs::path& directory) {
  std::error_code absent;
  return {fs::directory_iterator(directory, absent), fs::directory_iterator()};
}

std::vector<fs::path> open_files() {
  std::vector<fs::path> files;
  for (const auto& descriptor : entries_of("/proc/self/fd")) {
    std::error_code closed;
    auto file = fs::read_symlink(descriptor, closed);
    if (file.parent_path() == folder) files.push_back(std::move(file));
  }
  return files;
}

bool is_locked(const fs::path& file) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return opened && flock(opened.get(), LOCK_SH | LOCK_NB) != 0;
}

bool is_ours(const fs::path& file) {
  struct stat status{};
  return lstat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

Claim::Claim(std::string_view adapter) {
  auto name = claim_prefix(adapter) + "XXXXXX";
  file = Descriptor(checked(mkostemp(name.data(), O_CLOEXEC), "make a file in /dev/shm"));
  path = name;
  flock(file.get(), LOCK_EX);
}

Claim::~Claim() { unlink(path.c_str()); }

std::vector<fs::path> abandoned_claims(std::string_view adapter) {
  auto files = entries_of(folder);
  std::erase_if(files, [prefix = claim_prefix(adapter)](const fs::path& file) {
    return !file.native().starts_with(prefix) || !is_ours(file) || is_locked(file);
  });
  return files;
}

}  // namespace mwbench::dev_shm
