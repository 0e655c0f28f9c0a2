#include "results/summary_csv.hpp"

#include <fmt/format.h>

#include <functional>

namespace mwbench {
namespace {

struct Column {
  std::string name;
  std::function<Value(const Trial&)> value;
};

std::string cell(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr || text->empty()) return to_text(value);
  const auto first = text->find_first_not_of(' ');
  const bool formula = first != std::string::npos && text->find_first_of("=+-@\t\r") == first;
  if (!formula && text->find_first_of(",;\"\t\r\n") == std::string::npos) return *text;
  std::string quoted = formula ? "\"'" : "\"";
  for (const char letter : *text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

Value number(std::optional<double> value) { return value ? Value(*value) : Value(); }

std::vector<Column> make_columns() {
  std::vector<Column> columns{
      {"scenario", &Trial::scenario},
      {"stream", &Trial::stream},
      {"transport", &Trial::transport},
      {"label", &Trial::label},
      {"repeat", [](const Trial& trial) { return static_cast<std::int64_t>(trial.repeat); }},
      {"status", [](const Trial& trial) { return to_text(trial.status); }}};
  for (const auto& field : to_fields({})) {
    columns.push_back(
        {field.first, [name = field.first](const Trial& trial) {  // A stored trial may lack a setting.
           return trial.settings.contains(name) ? trial.settings.at(name) : Value();
         }});
  }
  for (const std::string name : {"priority", "pinned", "cpu_idle", "guarantee"}) {
    columns.push_back(
        {"got_" + name, [name](const Trial& trial) { return text_in(trial.conditions, name); }});
  }
  const auto add = [&](const std::string& column, const Metric& metric) {
    columns.push_back(
        {column, [metric](const Trial& trial) { return number(value_of(trial.figures, metric, false)); }});
  };
  for (const auto& name : count_names()) add(name, {"messages", name});
  for (const auto& name : throughput_names()) add(name, {"throughput", name});
  for (const auto& series : series_names()) {
    for (const auto& name : statistic_names())
      add(fmt::format("{}_{}_ns", series, name), {series + "_ns", name});
  }
  columns.push_back(
      {"cpu_per_message_ns", [](const Trial& trial) { return number(trial.cpu_ns_per_message()); }});
  columns.push_back({"clock_error_ns", [](const Trial& trial) {
                       return trial.clock_error_ns ? Value(*trial.clock_error_ns) : Value();
                     }});
  columns.push_back({"notices", [](const Trial& trial) {
                       std::string codes;
                       for (const auto& notice : trial.notices)
                         codes += (codes.empty() ? "" : " ") + notice.code;
                       return codes;
                     }});
  columns.push_back({"samples", [](const Trial& trial) { return trial.samples.value_or(""); }});
  return columns;
}

std::string line(const std::function<Value(const Column&)>& value_of_column) {
  static const auto columns = make_columns();
  std::string text;
  for (const auto& column : columns) text += cell(value_of_column(column)) + ',';
  text.back() = '\n';
  return text;
}

}  // namespace

std::string summary_csv_header() { return line(&Column::name); }

std::string summary_csv_row(const Trial& trial) {
  return line([&](const Column& column) { return column.value(trial); });
}

}  // namespace mwbench
