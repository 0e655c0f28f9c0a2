#include "host/captured_output.hpp"

#include <algorithm>

#include "mwbench/errors.hpp"
#include "mwbench/shared_memory.hpp"
#include "scenario/text.hpp"

namespace mwbench {

CapturedOutput::CapturedOutput() : memory_(make_shared_memory(0)) {}

std::string CapturedOutput::tail(std::size_t most) const {
  const auto size = static_cast<std::size_t>(std::max<off_t>(0, lseek(descriptor(), 0, SEEK_END)));
  std::string text(std::min(size, most), '\0');
  if (pread(descriptor(), text.data(), text.size(), static_cast<off_t>(size - text.size())) < 0) return {};
  // A password that was cut in two would not be recognised.
  if (size > most) text.erase(0, text.find('\n'));
  return std::string(trimmed(text));
}

void CapturedOutput::clear() const { checked(ftruncate(descriptor(), 0), "empty a log"); }

}  // namespace mwbench
