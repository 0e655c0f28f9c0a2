#include "system/fields.hpp"

#include <fmt/format.h>

namespace mwbench {

std::optional<double> number_in(const Fields& fields, std::string_view name) {
  const auto field = fields.find(name);
  if (field == fields.end()) return std::nullopt;
  if (const auto* whole = std::get_if<std::int64_t>(&field->second)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&field->second)) return *real;
  return std::nullopt;
}

std::string to_text(const Value& value) {
  return std::visit(
      []<typename Held>(const Held& held) -> std::string {
        if constexpr (std::is_same_v<Held, std::monostate>) {
          return {};
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

std::string text_in(const Fields& fields, std::string_view name) {
  const auto field = fields.find(name);
  return field == fields.end() ? "" : to_text(field->second);
}

}  // namespace mwbench
