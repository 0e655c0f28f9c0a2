#include "worker/board.hpp"

namespace mwbench {
namespace {

std::size_t whole_pages(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return (bytes + page - 1) / page * page;
}

}  // namespace

Board::Layout::Layout(const Job& job)
    : subscribers(job.settings.subscribers),
      logs_per_pair(1 + subscribers * (job.settings.echo() ? 2 : 1)),
      steps(job.sizes.size()),
      capacity(job.log_capacity),
      marks_offset(sizeof(Control) + job.settings.pairs * logs_per_pair * sizeof(LogState)),
      header_bytes(whole_pages(marks_offset + job.settings.pairs * steps * sizeof(StepMark))),
      // The unused end of a ring of departures is never touched, and so costs nothing.
      ring_bytes(whole_pages(capacity * sizeof(Arrival))) {}

std::size_t Board::bytes_for(const Job& job) {
  const Layout layout(job);
  return layout.header_bytes + job.settings.pairs * layout.logs_per_pair * layout.ring_bytes;
}

Board::Board(int descriptor, const Job& job)
    : descriptor_(descriptor),
      layout_(job),
      header_(descriptor, 0, layout_.header_bytes, Mapping::Use::prefaulted) {}

std::span<StepMark> Board::marks(std::size_t pair) const {
  return {header_.as<StepMark>(layout_.marks_offset) + pair * layout_.steps, layout_.steps};
}

LogPlace Board::log(std::size_t pair, std::size_t index) const {
  const auto number = pair * layout_.logs_per_pair + index;
  return {header_.as<LogState>(sizeof(Control))[number], descriptor_,
          layout_.header_bytes + number * layout_.ring_bytes, layout_.capacity};
}

}  // namespace mwbench
