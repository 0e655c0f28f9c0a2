#include "cli/run_output.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "report/html.hpp"
#include "report/terminal.hpp"

namespace mwbench {

Summary fresh_summary(const RunRequest& request, const Hosts& hosts) {
  Summary summary{.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
                  .seed = request.seed,
                  .environment = hosts.facts(0).environment};
  std::vector<std::string> launched;
  for (std::size_t host = 1; host < hosts.size(); ++host) {
    const auto fact = [&](const char* name) { return text_in(hosts.facts(host).environment, name); };
    launched.push_back(fmt::format("{} ({}, Linux {}, mwbench {})", fact("host"), fact("cpu"), fact("kernel"),
                                   fact("mwbench")));
  }
  if (!launched.empty()) summary.environment["launched_hosts"] = fmt::format("{}", fmt::join(launched, ", "));
  for (const auto& scenario : request.scenarios) summary.descriptions[scenario.name] = scenario.description;
  return summary;
}

void save_results(ResultFolder& folder) {
  folder.save();
  save_report(folder);
}

void print_results(const ResultFolder& folder, bool json) {
  if (json) return print(read_if_present(folder.path() / "summary.json"));
  TerminalText out(wants_colour(STDOUT_FILENO));
  show_summary(out, folder.summary());
  print(out.line("Results: " + folder.path().string(), Tone::faint).text());
}

}  // namespace mwbench
