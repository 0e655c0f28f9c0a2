#include "cli/progress.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/ioctl.h>

#include "report/wording.hpp"

namespace mwbench {
namespace {

spdlog::logger& log() {
  static auto logger = [] {
    spdlog::logger made("mwbench", std::make_shared<spdlog::sinks::stderr_sink_st>());
    made.set_pattern("%T %v");
    return made;
  }();
  return logger;
}

Duration planned_time(const Deployment& deployment) {
  return deployment.skipped() ? 0ns : std::min<Duration>(deployment.planned_time().value_or(0ns), 24h);
}

std::string bar(double share) {
  constexpr int cells = 20;
  std::string text;
  for (int cell = 0; cell < cells; ++cell) text += cell < static_cast<int>(share * cells) ? "█" : "░";
  return text;
}

}  // namespace

Progress::Progress(const Plan& plan) : terminal_(isatty(STDERR_FILENO) != 0), total_(plan.size()) {
  for (const auto& deployment : plan) planned_later_ += planned_time(deployment);
}

Progress::~Progress() {
  if (terminal_) std::fputs("\r\033[K", stderr);
}

void Progress::begin(const Deployment& deployment) {
  const auto now = Clock::now();
  if (begun_++ > 0) unplanned_ += now - began_ - planned_now_;
  began_ = now;
  planned_now_ = planned_time(deployment);
  planned_later_ -= planned_now_;
  const auto& first = deployment.streams.front();
  const auto traffic = deployment.streams.size() > 1
                           ? fmt::format("{} streams", deployment.streams.size())
                           : fmt::format("{}{}{}", first.settings.alone ? first.name + ", " : "",
                                         deployment.steps() > 1 ? "ramp from " : "",
                                         describe_case(to_fields(first.settings_of(0))));
  title_ = printable(fmt::format("[{}{}] {} on {}, {}", begun_, total_ > 0 ? fmt::format("/{}", total_) : "",
                                 deployment.scenario, deployment.variant->label, traffic));
  std::ranges::replace(title_, '\n', ' ');
  if (!terminal_) log().info("{}", title_);
}

std::optional<Duration> Progress::time_left(TimePoint now, double share) const {
  if (total_ == 0) return std::nullopt;
  const auto this_one = share > 0.01
                            ? std::chrono::round<Duration>((now - measuring_since_) * (1 - share) / share)
                            : planned_now_;
  const auto usual_extra = begun_ > 1 ? unplanned_ / static_cast<std::int64_t>(begun_ - 1) : 300ms;
  return std::max(0ns, this_one + planned_later_ + usual_extra * static_cast<std::int64_t>(total_ - begun_));
}

void Progress::show(std::string_view activity, double share) {
  const auto now = Clock::now();
  if (share <= 0) measuring_since_ = now;
  if (!terminal_ || now < next_draw_) return;
  next_draw_ = now + 200ms;
  std::string line;
  if (const auto left = time_left(now, share)) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(*left).count();
    line = fmt::format("{} {}:{:02} left  ",
                       bar((static_cast<double>(begun_ - 1) + share) / static_cast<double>(total_)),
                       seconds / 60, seconds % 60);
  }
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  // A line that wrapped could not be drawn over.
  const auto text = fmt::format("\r\033[K{:.{}}", fmt::format("{}{}: {}", line, title_, activity),
                                window.ws_col > 1 ? window.ws_col - 1 : 79);
  std::fputs(text.c_str(), stderr);
}

}  // namespace mwbench
