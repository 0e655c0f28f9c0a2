#include "scenario/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "scenario/joint_workload.hpp"
#include "scenario/units.hpp"

namespace mwbench {
namespace {

using Variants = std::vector<std::shared_ptr<const Variant>>;
/// The streams of one deployment, before a transport has assessed them.
using Traffic = std::vector<Stream>;

Variants variants_of(const Scenario& scenario, const Registry& registry) {
  for (const auto& given : scenario.transport_options) {
    if (std::ranges::count(registry.absent, given.first, &AbsentAdapter::name) > 0) continue;
    parse_at(scenario.origin + ": transport_options",
             [&] { checked_options(registry.named(given.first), given.second); });
  }
  auto typed = scenario.transports;
  if (typed.empty()) typed.push_back({"fastdds", "the default transport"});
  Variants variants;
  std::set<std::string> labels;
  for (const auto& item : typed) {
    parse_at(item.place, [&] {
      for (auto& variant : parse_variants(item.text, registry, scenario.transport_options)) {
        if (!labels.insert(variant.label).second) {
          throw UsageError(fmt::format("\"{}\" is given twice; tell them apart with label=", variant.label));
        }
        variants.push_back(std::make_shared<Variant>(std::move(variant)));
      }
    });
  }
  return variants;
}

Budget budget_of(const Scenario& scenario, const Settings& settings) {
  if (!scenario.budget) return {};
  return parse_at(scenario.budget->place, [&] {
    auto budget = parse_budget(scenario.budget->text);
    for (const auto& limit : budget) {
      if (limit.metric.group == "rtt_ns" && !settings.echo()) {
        throw UsageError(fmt::format("\"{}\" needs the pattern echo", limit.text));
      }
    }
    return budget;
  });
}

/// One entry for each combination of the lists.
std::vector<Stream> streams_from(const Scenario& scenario, const std::string& name) {
  std::vector<Stream> streams;
  const auto runs = expand(scenario);
  const auto budget = budget_of(scenario, runs.front().front());
  for (const auto& steps : runs) {
    auto& stream = streams.emplace_back(Stream{.name = name, .settings = steps.front(), .budget = budget});
    for (const auto& step : steps) stream.sizes.push_back(step.size);
  }
  return streams;
}

std::vector<Traffic> traffic_of(const Scenario& scenario) {
  std::vector<Traffic> all;
  if (scenario.streams.empty()) {
    for (auto& stream : streams_from(scenario, "main")) all.push_back({std::move(stream)});
    return all;
  }
  std::vector<std::vector<Stream>> columns;
  for (const auto& stream : scenario.streams) {
    const auto& column = columns.emplace_back(streams_from(as_seen_by(stream, scenario), stream.name));
    check_trial_count(columns.size() * column.size());
    if (column.front().settings.ramp) throw UsageError(scenario.origin + ": a ramp cannot have streams");
    if (column.size() != columns.front().size()) {
      throw UsageError(stream.origin +
                       ": a list must apply to all streams alike, and a watermark only suits an echo");
    }
  }
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    Traffic together;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      auto stream = columns[column][row];
      together.emplace_back(stream).settings.streams = columns.size();
      if (!scenario.streams[column].alone || columns.size() == 1) continue;
      stream.name += alone_suffix;
      stream.settings.alone = true;
      all.push_back({std::move(stream)});
    }
    all.push_back(std::move(together));
  }
  return all;
}

std::string missing_ability(const Variant& variant, const Workload& workload, const HostPlan& hosts) {
  const auto& can = variant.adapter->abilities;
  if (workload.publishers > 1 && !can.fan_in) return "it takes only one publisher a topic";
  if (workload.streams > 1 && !can.streams) return "it carries only one stream at a time";
  if (hosts.names_addresses() && !can.several_hosts)
    return "it works only within one host, without --address";
  if (variant.options.listener() && workload.polled) {
    return "a listener is called by the library, so it needs the receive mode event";
  }
  return "";
}

Deployment assessed(Deployment deployment, const HostPlan& hosts) {
  const auto& variant = *deployment.variant;
  const auto places = hosts.hosts_of(deployment.seats());
  if (places.size() > most_processes) {
    throw UsageError(
        fmt::format("the streams need {} processes; the limit is {}", places.size(), most_processes));
  }
  const bool spread = std::ranges::min(places) != std::ranges::max(places);
  for (auto& stream : deployment.streams) {
    auto& [name, settings, sizes, budget, workload, traits] = stream;
    workload = {.delivery = settings.delivery,
                .min_size = std::ranges::min(sizes),
                .max_size = std::ranges::max(sizes),
                .subscribers = settings.subscribers,
                .processes = places.size(),
                .echo = settings.echo(),
                .flood = settings.flood(),
                .polled = settings.receive != ReceiveMode::event,
                .publishers = settings.publishers,
                .streams = settings.streams,
                .several_hosts = spread && hosts.names_addresses(),
                .pipelined = !settings.rate && settings.watermark != 1U};
    traits =
        parse_at(variant.label, [&] { return variant.adapter->assess(variant.options, stream.workload); });
    if (auto lack = missing_ability(variant, workload, hosts); !lack.empty()) {
      traits.unsupported = std::move(lack);
    } else if (!traits.unsupported.empty() && settings.streams > 1) {
      traits.unsupported = fmt::format("stream {}: {}", name, traits.unsupported);
    }
    if (settings.warmup.count == 0) traits.priming = 0;
    if (traits.priming > 0) workload.min_size = std::min(workload.min_size, priming_size);
  }
  return deployment;
}

/// The sizes of a ramp that the transport can carry stay together; each of the others is skipped alone.
void add_deployments(Plan& plan, Deployment outline, const HostPlan& hosts) {
  auto& sizes = outline.streams.front().sizes;
  if (sizes.size() > 1) {
    std::vector<std::uint64_t> carried;
    for (const auto size : std::exchange(sizes, {})) {
      sizes = {size};
      if (auto step = assessed(outline, hosts); step.skipped()) {
        plan.push_back(std::move(step));
      } else {
        carried.push_back(size);
      }
    }
    sizes = std::move(carried);
  }
  if (!sizes.empty()) plan.push_back(assessed(std::move(outline), hosts));
}

}  // namespace

Settings Stream::settings_of(std::size_t step) const {
  auto trial = settings;
  trial.size = sizes[step];
  return trial;
}

std::string Deployment::unsupported() const {
  for (const auto& stream : streams) {
    if (!stream.traits.unsupported.empty()) return stream.traits.unsupported;
  }
  return "";
}

Seats Deployment::seats() const {
  std::set<Seat> seats;
  for (const auto& stream : streams) {
    for (const auto& seat : seats_of(stream.settings)) seats.insert(seat);
  }
  return {seats.begin(), seats.end()};
}

Workload Deployment::workload() const {
  std::vector<Workload> each(streams.size());
  std::ranges::transform(streams, each.begin(), &Stream::workload);
  return joint_workload(each);
}

std::optional<Duration> Deployment::planned_time() const {
  std::optional<Duration> longest;
  Duration warmup{};
  for (const auto& stream : streams) {
    longest = std::max(longest, stream.settings.time_of(stream.settings.length));
    warmup = std::max(warmup, stream.settings.time_of(stream.settings.warmup).value_or(0ns));
  }
  if (!longest) return std::nullopt;
  return *longest * static_cast<std::int64_t>(steps()) + warmup;
}

Plan make_plan(const std::vector<Scenario>& scenarios, const Registry& registry, std::size_t repeats,
               std::uint64_t seed, const HostPlan& hosts) {
  Plan plan;
  std::mt19937_64 random(seed);
  std::size_t trials = 0;
  std::set<std::string> names;
  for (const auto& scenario : scenarios) {
    if (!names.insert(scenario.name).second) {
      throw UsageError(
          fmt::format("two scenarios are named \"{}\"; rename one, or use --repeat", scenario.name));
    }
    const auto runs = traffic_of(scenario);
    auto variants = variants_of(scenario, registry);
    for (const auto& traffic : runs) {
      trials += traffic.size() * traffic.front().sizes.size() * variants.size() * repeats;
    }
    check_trial_count(trials);
    for (std::size_t repeat = 1; repeat <= repeats; ++repeat) {
      for (const auto& traffic : runs) {
        if (repeats > 1) std::ranges::shuffle(variants, random);
        // Shared, so that every transport meets the same bytes and offsets.
        const auto run_seed = random();
        for (const auto& variant : variants) {
          add_deployments(plan, {scenario.name, variant, repeat, traffic, run_seed}, hosts);
        }
      }
    }
  }
  if (!plan.empty() && std::ranges::all_of(plan, &Deployment::skipped)) {
    throw UsageError(
        fmt::format("no trial can run on {}: {}", plan.front().variant->label, plan.front().unsupported()));
  }
  return plan;
}

std::string digest_of(const Plan& plan, const HostPlan& hosts) {
  std::size_t digest = 0;
  const auto add = [&](const std::string& text) {
    digest = std::hash<std::string>()(fmt::format("{} {}", digest, text));
  };
  for (const auto& role : hosts.roles) add(fmt::format("{}", fmt::join(role.second, " ")));
  for (const auto& host : hosts.hosts) add(host.address);
  for (const auto& deployment : plan) {
    add(fmt::format("{} {} {}", deployment.scenario, deployment.variant->label, deployment.seed));
    for (const auto& option : deployment.variant->public_options()) add(option.first + "=" + option.second);
    for (const auto& stream : deployment.streams) {
      auto text = fmt::format("{} {}", stream.name, fmt::join(stream.sizes, " "));
      for (const auto& field : to_fields(stream.settings)) text += " " + to_text(field.second);
      for (const auto& limit : stream.budget) text += " " + limit.text;
      add(text);
    }
  }
  return fmt::format("{:016x}", digest);
}

std::size_t count_trials(const Plan& plan) {
  std::size_t trials = 0;
  for (const auto& deployment : plan) trials += deployment.streams.size() * deployment.steps();
  return trials;
}

}  // namespace mwbench
