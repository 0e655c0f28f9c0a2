#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/registry.hpp"

namespace mwbench {

/// A transport with options: one contestant of a run.
struct Variant {
  const Adapter* adapter = nullptr;
  /// The user's `label`, or else the transport and its options as typed, without secrets.
  std::string label;
  Options options;

  /// The options as they may be shown and saved.
  Properties public_options() const;
  /// Passwords, in every spelling that could turn up in a library's message.
  std::vector<std::string> secrets() const;
  /// Nothing if the transport needs no broker or the user has one.
  std::optional<BrokerRecipe> private_broker() const;
};

/// Options by transport name, as typed.
using TransportOptions = std::map<std::string, Properties, std::less<>>;

/// The adapter's rows, then those that every transport has.
std::vector<OptionSpec> option_table(const Adapter& adapter);

/// Reads one `-t` value, such as "fastdds,path=shm,mqtt,qos=0" or "all". Its options win over
/// `defaults`.
std::vector<Variant> parse_variants(std::string_view text, const Registry& registry,
                                    const TransportOptions& defaults = {});

/// Checks typed options against the adapter's table, and returns them in canonical spelling.
Properties checked_options(const Adapter& adapter, const Properties& typed);

/// Why the transport cannot run here with these options, if it cannot.
std::optional<std::string> obstacle_to(const Adapter& adapter, const Properties& options = {});

/// The same for each choice, such as "provider=openmq", that cannot.
Properties obstructed_choices(const Adapter& adapter);

}  // namespace mwbench
