#include "results/sketch.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "results/samples_reader.hpp"

namespace mwbench {
namespace {

/// Counts times in bins under 1% wide. A bin's highest time has an exact rank: the count up to that bin.
class RankCounter {
 public:
  void add(std::int64_t time_ns) {
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(time_ns, 0));
    const auto dropped_bits = static_cast<std::size_t>(std::bit_width(size >> (precision_bits + 1)));
    const auto place = (dropped_bits << precision_bits) + (size >> dropped_bits);
    if (place >= bins_.size()) bins_.resize(place + 1);
    ++bins_[place].count;
    bins_[place].highest = std::max(bins_[place].highest, time_ns);
    ++total_;
  }

  std::vector<RankedTime> tail() const {
    const double step = std::pow(10, -1 / points_per_decade);
    std::vector<RankedTime> points;
    std::uint64_t rank = 0;
    auto next_remainder = static_cast<double>(total_);
    for (const auto& bin : bins_) {
      rank += bin.count;
      const auto remainder = static_cast<double>(total_ - rank);
      if (bin.count == 0 || remainder > next_remainder) continue;
      points.push_back({rank, bin.highest});
      next_remainder = remainder * step;
    }
    return points;
  }

 private:
  static constexpr int precision_bits = 7;
  static constexpr double points_per_decade = 12;
  struct Bin {
    std::uint64_t count = 0;
    std::int64_t highest = INT64_MIN;
  };

  std::vector<Bin> bins_;
  std::uint64_t total_ = 0;
};

void add_loss(Point& lost, Point more) {
  if (!more.exists()) return;
  lost = {lost.exists() ? std::min(lost.seq, more.seq) : more.seq, lost.value + more.value};
}

void join_neighbours(std::vector<Stretch>& stretches) {
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const auto part = std::exchange(stretches[i], {});
    auto& joined = stretches[i / 2];
    for (const auto member : {&Stretch::time_ns, &Stretch::in_flight, &Stretch::receive_call_ns}) {
      for (const auto point : {(part.*member).lowest, (part.*member).highest}) {
        if (point.exists()) (joined.*member).add(point);
      }
    }
    add_loss(joined.lost, part.lost);
  }
  stretches.resize((stretches.size() + 1) / 2);
}

class Sketcher {
 public:
  Sketcher(bool echo, std::size_t most_stretches) : echo_(echo), most_stretches_(most_stretches) {}

  void add(const SampleRow& row) {
    auto& stretch = stretch_of(static_cast<std::size_t>(row.seq));
    if (const auto time_ns = echo_ ? row.rtt_ns : row.latency_ns; time_ns == no_value) {
      add_loss(stretch.lost, {row.seq, 1});
    } else {
      stretch.time_ns.add({row.seq, time_ns});
      ranks_.add(time_ns);
    }
    if (row.in_flight != no_value) stretch.in_flight.add({row.seq, row.in_flight});
    if (row.receive_call_ns != no_value) stretch.receive_call_ns.add({row.seq, row.receive_call_ns});
  }

  Sketch finish() const { return {stretches_, ranks_.tail()}; }

 private:
  Stretch& stretch_of(std::size_t seq) {
    for (; (seq >> length_bits_) >= most_stretches_; ++length_bits_) join_neighbours(stretches_);
    const auto place = seq >> length_bits_;
    if (place >= stretches_.size()) stretches_.resize(place + 1);
    return stretches_[place];
  }

  bool echo_;
  std::size_t most_stretches_;
  int length_bits_ = 0;
  std::vector<Stretch> stretches_;
  RankCounter ranks_;
};

}  // namespace

void Extremes::add(Point point) {
  if (!lowest.exists()) lowest = highest = point;
  if (point.value < lowest.value || (point.value == lowest.value && point.seq < lowest.seq)) lowest = point;
  if (point.value > highest.value || (point.value == highest.value && point.seq < highest.seq)) {
    highest = point;
  }
}

void Sketch::thin_to(std::size_t most) {
  while (stretches.size() > most) join_neighbours(stretches);
}

std::size_t stretches_per_trial(const Summary& summary) {
  constexpr std::size_t in_all = 32'000;
  const auto trials = std::max({summary.planned_trials, summary.trials.size(), std::size_t{1}});
  return std::clamp<std::size_t>(in_all / trials, 4, 1024);
}

Sketch sketch_of(const TrialSamples& samples, std::size_t most_stretches) {
  Sketcher sketcher(!samples.paths.empty() && samples.paths.front().back, most_stretches);
  for_each_row(samples, [&](const SampleRow& row) { sketcher.add(row); });
  return sketcher.finish();
}

Sketch read_sketch(const std::filesystem::path& folder, const Trial& trial, std::size_t most_stretches) {
  // Only the name is taken, so that a summary from elsewhere cannot point outside its folder.
  const auto file = folder / "samples" / std::filesystem::path(*trial.samples).filename();
  Sketcher sketcher(trial.echo(), most_stretches);
  const auto rows = read_samples(file, [&](const SampleRow& row) { sketcher.add(row); });
  if (rows != trial.figures.messages.expected) {
    throw Failure(fmt::format("{} has {} rows, but summary.json counts {}", file.string(), rows,
                              trial.figures.messages.expected));
  }
  return sketcher.finish();
}

}  // namespace mwbench
