// A libFuzzer entry for each of mwbench's own parsers; MWBENCH_FUZZ names one. Bad input may be refused,
// but any other exception, crash, hang or sanitizer report is a finding.

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>

#include "host/orders.hpp"
#include "mwbench/shared_memory.hpp"
#include "report/terminal.hpp"
#include "results/summary_csv.hpp"
#include "scenario/cpu_choice.hpp"
#include "scenario/passwords.hpp"
#include "scenario/plan.hpp"
#include "scenario/units.hpp"
#include "system/files.hpp"
#include "worker/channel.hpp"

namespace mwbench {
namespace {

using Text = std::string_view;

template <typename Parse>
void attempt(Parse parse) {
  try {
    parse();
  } catch (const UsageError&) {
    return;
  }
}

void units(Text text) {
  attempt([&] {
    if (const auto size = parse_size(text); parse_size(format_size(size)) != size) std::abort();
  });
  attempt([&] { format_time(parse_duration(text)); });
  attempt([&] { format_amount(parse_rate(text)); });
  attempt([&] { parse_count(text); });
  attempt([&] { parse_cpu_choice(text); });
  attempt([&] {
    parse_host_plan({"subscriber=a", std::string(text)}, {std::string(text)}, {std::string(text)});
  });
}

void ranges(Text text) {
  for (const auto& row : setting_table()) attempt([&] { row.parse(text); });
}

void transports(Text text) {
  without_url_passwords(std::string(text));
  for (const auto& variant : parse_variants(text, built_registry())) {
    variant.secrets();
    variant.adapter->assess(variant.options, {.min_size = 8, .max_size = 8});
  }
}

void scenarios(Text text) { make_plan({parse_scenario(text, "fuzz.json")}, built_registry(), 1, 1); }

template <typename Message>
void receive(Text text) {
  auto input = make_shared_memory(0);
  write_all(input.get(), text, "input");
  lseek(input.get(), 0, SEEK_SET);
  try {
    Channel(std::move(input), {}).receive<Message>();
  } catch (const Failure&) {
    return;
  }
}

void protocol(Text text) {
  // With a right header as well, or few inputs would get past it.
  for (const auto& input :
       {std::string(text), fmt::format("mwbench {:04} {:010}\n{}", protocol_version, text.size(), text)}) {
    receive<Jobs>(input);
    receive<Order>(input);
    receive<Answer>(input);
    receive<Reply>(input);
  }
}

void results(Text text) {
  const auto summary = parse_summary(text);
  TerminalText out(false);
  show_summary(out, summary);
  for (const auto& trial : summary.trials) summary_csv_row(trial);
}

}  // namespace
}  // namespace mwbench

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace mwbench;
  static const std::map<Text, void (*)(Text)> parsers{
      {"units", units},           {"ranges", ranges},
      {"transports", transports}, {"budgets", [](Text text) { parse_budget(text); }},
      {"scenarios", scenarios},   {"protocol", protocol},
      {"results", results}};
  static const char* const name = std::getenv("MWBENCH_FUZZ");
  static const auto parser = parsers.at(name == nullptr ? "scenarios" : name);
  attempt([&] { parser({data, size}); });
  return 0;
}
