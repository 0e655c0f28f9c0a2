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
      logs_per_source(Board::logs_per_source(job.settings)),
      steps(job.sizes.size()),
      capacity(job.log_capacity),
      marks_offset(job.settings.sources() * logs_per_source * sizeof(LogState)),
      header_bytes(whole_pages(marks_offset + job.settings.sources() * steps * sizeof(StepMark))),
      // The unused end of a ring of departures is never touched, and so costs nothing.
      ring_bytes(whole_pages(capacity * sizeof(Arrival))) {}

std::size_t Board::shared_bytes(std::size_t senders) {
  return whole_pages(sizeof(Control) + senders * sizeof(std::uint32_t));
}

std::size_t Board::bytes_for(const Job& job) {
  const Layout layout(job);
  return layout.header_bytes + job.settings.sources() * layout.logs_per_source * layout.ring_bytes;
}

Board::Board(int descriptor, const Job& job)
    : descriptor_(descriptor),
      senders_(job.senders),
      offset_(job.board_offset),
      layout_(job),
      shared_(descriptor, 0, shared_bytes(senders_), Mapping::Use::prefaulted),
      header_(descriptor, offset_, layout_.header_bytes, Mapping::Use::prefaulted) {}

std::span<StepMark> Board::marks(std::size_t source) const {
  return {header_.as<StepMark>(layout_.marks_offset) + source * layout_.steps, layout_.steps};
}

LogPlace Board::log(std::size_t source, std::size_t index) const {
  const auto number = source * layout_.logs_per_source + index;
  return {header_.as<LogState>()[number], descriptor_,
          offset_ + layout_.header_bytes + number * layout_.ring_bytes, layout_.capacity};
}

}  // namespace mwbench
