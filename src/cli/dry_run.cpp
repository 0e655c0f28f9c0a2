#include "cli/dry_run.hpp"

#include <fmt/format.h>

#include "report/wording.hpp"
#include "runner/preflight.hpp"
#include "scenario/units.hpp"
#include "system/json.hpp"

namespace mwbench {
namespace {

std::string long_time(Duration time) {
  if (time < 2min) return format_time(time);
  return time < 2h ? fmt::format("{:.0f} min", to_seconds(time) / 60)
                   : fmt::format("{:.1f} h", to_seconds(time) / 3600);
}

void for_each_trial(const Plan& plan,
                    const std::function<void(const Deployment&, const Stream&, const Settings&)>& visit) {
  for (const auto& deployment : plan) {
    for (const auto& stream : deployment.streams) {
      for (std::size_t step = 0; step < stream.sizes.size(); ++step)
        visit(deployment, stream, stream.settings_of(step));
    }
  }
}

}  // namespace

std::string plan_as_text(const Plan& plan, SampleFormat format, bool colour) {
  const std::array<std::string, 6> listable{"size",        "rate",  "publishers",
                                            "subscribers", "pairs", "watermark"};
  TextTable table{{{"scenario"}, {"stream"}, {"transport"}, {"repeat", true}}};
  for (const auto& name : listable) table.columns.push_back({name, true});
  table.columns.insert(table.columns.end(), {{"messages", true}, {"time", true}, {""}});
  for_each_trial(plan, [&](const Deployment& deployment, const Stream& stream, const Settings& settings) {
    const auto count = settings.count_of(settings.length);
    const auto time = settings.time_of(settings.length);
    const auto fields = to_fields(settings);
    auto& cells = table.rows.emplace_back().cells;
    cells = {deployment.scenario, stream.name, deployment.variant->label, std::to_string(deployment.repeat)};
    for (const auto& name : listable) cells.push_back(setting_text(fields, name));
    cells.insert(cells.end(), {count ? std::to_string(*count) : "-", time ? long_time(*time) : "-",
                               deployment.skipped() ? "skipped: " + deployment.unsupported() : ""});
  });
  const auto needs = estimate(plan, format);
  const auto plus = [](std::size_t open) {
    return open == 0 ? "" : fmt::format(", plus {} unpaced trial{}", open, open == 1 ? "" : "s");
  };
  return TerminalText(colour)
      .table(table)
      .line()
      .line(fmt::format("{} trial{}", table.rows.size(), table.rows.size() == 1 ? "" : "s"), Tone::strong)
      .line(fmt::format("Time: about {}{}, and a few seconds for each broker to start", long_time(needs.time),
                        plus(needs.open_in_time)))
      .line(fmt::format("Disk: about {}{}", format_bytes(static_cast<double>(needs.sample_bytes)),
                        plus(needs.open_in_samples)))
      .text();
}

std::string plan_as_json(const Plan& plan, SampleFormat format) {
  auto trials = Json::array();
  for_each_trial(plan, [&](const Deployment& deployment, const Stream& stream, const Settings& settings) {
    trials.push_back({{"scenario", deployment.scenario},
                      {"stream", stream.name},
                      {"transport", deployment.variant->adapter->name},
                      {"label", deployment.variant->label},
                      {"repeat", deployment.repeat},
                      {"settings", to_fields(settings)},
                      {"options", deployment.variant->public_options()},
                      {"skipped", deployment.skipped() ? Json(deployment.unsupported()) : Json()}});
  });
  const auto needs = estimate(plan, format);
  return to_document(
      {{"trials", std::move(trials)},
       {"estimate", {{"time_s", to_seconds(needs.time)}, {"sample_bytes", needs.sample_bytes}}}});
}

}  // namespace mwbench
