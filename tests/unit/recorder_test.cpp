#include "worker/recorder.hpp"

#include <gtest/gtest.h>

#include "host/recording.hpp"
#include "system/files.hpp"

namespace mwbench {
namespace {

TEST(Recorder, DropsNothingThroughARingThatFillsAndWraps) {
  constexpr std::int64_t count = 5000;
  const TempDir folder;
  Recording recording(
      {{.sizes = {8}, .log_capacity = 97, .spill_at = 10, .board_offset = Board::shared_bytes(1)}}, {Seat{}},
      folder.path());
  const auto& board = recording.board();
  board.marks(0)[0].begun = true;

  std::atomic<bool> done = false;
  std::jthread writer([&] {
    Recorder<Departure> recorder(board.departures(0), board.control());
    for (std::int64_t i = 0; i < count; ++i) recorder.add({TimePoint(Duration(i)), TimePoint(Duration(-i))});
    done = true;
  });
  while (!done) {
    std::this_thread::sleep_for(2ms);
    recording.make_room();
  }

  const ClockFit clock;
  const auto departures =
      recording.collect([&](const Seat&) -> const ClockFit& { return clock; }).at(0).at(0).at(0).departures;
  ASSERT_EQ(departures.size(), count);
  for (std::int64_t i = 0; i < count; ++i) {
    ASSERT_EQ(departures[i].sent, TimePoint(Duration(i)));
    ASSERT_EQ(departures[i].done, TimePoint(Duration(-i)));
  }
  EXPECT_GT(recording.held_up(), 0ns);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace mwbench
