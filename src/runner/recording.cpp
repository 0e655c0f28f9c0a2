#include "runner/recording.hpp"

#include <fcntl.h>

#include "system/files.hpp"

namespace mwbench {
namespace {

constexpr std::uint64_t most_held_whole = 10'000'000;
constexpr std::uint64_t room_for_duplicates = 4096;
constexpr std::uint64_t ring_bytes_per_worker = 24 << 20;
constexpr std::uint64_t smallest_ring = 16'384;

Descriptor make_nameless_file(const std::filesystem::path& folder) {
  auto name = (folder / ".spill-XXXXXX").string();
  Descriptor file(checked(mkostemp(name.data(), O_CLOEXEC), "make a file for samples in " + folder.string()));
  unlink(name.c_str());
  return file;
}

}  // namespace

LogSize log_size_for(const Settings& settings, std::size_t steps, std::uint64_t memory) {
  const auto publisher_logs = 1 + (settings.echo() ? settings.subscribers : 0);
  const auto affordable =
      memory / 3 / sizeof(Arrival) / (settings.pairs * (publisher_logs + settings.subscribers));
  const auto ring =
      std::max(smallest_ring, std::min(affordable, ring_bytes_per_worker / sizeof(Arrival) / publisher_logs));
  const auto count = settings.count_of(settings.length).value_or(most_messages);
  const auto largest_whole =
      settings.length.count ? std::max(ring, std::min(affordable, most_held_whole)) : ring;
  if (count * steps > largest_whole) return {ring, ring / 16};
  return {count * steps + room_for_duplicates, count * steps + room_for_duplicates / 2};
}

Recording::Recording(const Job& job, std::uint64_t spill_at, std::filesystem::path folder)
    : settings_(job.settings),
      capacity_(job.log_capacity),
      spill_at_(spill_at),
      folder_(std::move(folder)),
      memory_(make_shared_memory(Board::bytes_for(job))),
      board_(memory_.get(), job) {
  const auto add = [&](const LogPlace& place, std::size_t record_bytes) {
    logs_.push_back(
        {place,
         record_bytes,
         {place.descriptor, place.offset, place.capacity * record_bytes, Mapping::Use::on_demand}});
  };
  for (std::size_t pair = 0; pair < settings_.pairs; ++pair) {
    add(board_.departures(pair), sizeof(Departure));
    for (std::size_t subscriber = 0; subscriber < settings_.subscribers; ++subscriber) {
      add(board_.arrivals(pair, subscriber), sizeof(Arrival));
      if (settings_.echo()) add(board_.returns(pair, subscriber), sizeof(Arrival));
    }
  }
}

void Recording::make_room() {
  for (auto& log : logs_) {
    if (log.place.state.written - log.place.state.taken >= spill_at_) spill(log);
  }
}

void Recording::spill(Log& log) {
  if (!log.file) log.file = make_nameless_file(folder_);
  auto& state = log.place.state;
  for (const std::uint64_t written = state.written; state.taken < written;) {
    const auto position = state.taken % capacity_;
    const auto count = std::min({written - state.taken, capacity_ - position, smallest_ring});
    write_all(log.file.get(), {log.records.as<char>(position * log.record_bytes), count * log.record_bytes},
              "samples to " + folder_.string());
    state.taken += count;
  }
}

template <typename Record>
std::span<const Record> Recording::whole(Log& log) {
  auto& state = log.place.state;
  if (state.taken == 0) return {log.records.as<Record>(), state.written};
  // After a write that failed, the file may end in part of a record.
  lseek(log.file.get(), static_cast<off_t>(state.taken * sizeof(Record)), SEEK_SET);
  spill(log);
  log.records = {log.file.get(), 0, state.taken * sizeof(Record), Mapping::Use::on_demand};
  return {log.records.as<Record>(), state.taken};
}

std::vector<std::vector<PairLogs>> Recording::collect() {
  const auto steps = board_.marks(0).size();
  std::vector collected(steps, std::vector<PairLogs>(settings_.pairs));
  auto log = logs_.begin();
  for (std::size_t pair = 0; pair < settings_.pairs; ++pair) {
    auto departures = whole<Departure>(*log++);
    for (auto step = steps; step-- > 0;) {
      const auto& mark = collected[step][pair].mark = board_.marks(pair)[step];
      if (!mark.begun) continue;
      collected[step][pair].departures = departures.subspan(mark.first_departure);
      departures = departures.first(mark.first_departure);
    }
    const auto add_next_to = [&](auto member) {
      const auto parts = split_by_step(whole<Arrival>(*log++), steps);
      for (std::size_t step = 0; step < steps; ++step) (collected[step][pair].*member).push_back(parts[step]);
    };
    for (std::size_t subscriber = 0; subscriber < settings_.subscribers; ++subscriber) {
      add_next_to(&PairLogs::arrivals);
      if (settings_.echo()) add_next_to(&PairLogs::returns);
    }
  }
  return collected;
}

std::uint64_t Recording::foreign_messages() const {
  std::uint64_t total = 0;
  for (const auto& log : logs_) total += log.place.state.foreign;
  return total;
}

Duration Recording::held_up() const {
  Duration longest{};
  for (const auto& log : logs_) longest = std::max(longest, log.place.state.held_up.load());
  return longest;
}

}  // namespace mwbench
