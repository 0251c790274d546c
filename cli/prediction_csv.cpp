#include "prediction_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

namespace hingewood::cli {
namespace {

std::string csv_cell(const std::string& text) {
  const bool padded = text.starts_with(' ') || text.ends_with(' ');
  if (!padded && text.find_first_of(",\"\r\n\t") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string header(const Model& model, std::size_t probabilities, std::size_t decisions,
                   std::span<const Column> kept) {
  std::vector<std::string> names = {"prediction"};
  for (const std::string& label : model.labels().first(probabilities)) {
    names.push_back("probability_" + label);
  }
  for (std::size_t index = 0; index < decisions; ++index) {
    names.push_back(decisions == 1 ? "decision" : "decision_" + model.labels()[index]);
  }
  std::string line;
  for (const Column& column : kept) {
    if (std::ranges::count(names, column.name()) > 0) {
      throw ParameterError(fmt::format(
          "--keep {} would repeat a column of the output; rename it in the data", column.name()));
    }
    line += csv_cell(column.name()) + ',';
  }
  for (const std::string& name : names) line += csv_cell(name) + ',';
  line.back() = '\n';
  return line;
}

}  // namespace

void write_predictions(OutputFile& out, const Model& model, const Predictions& predictions,
                       const Extras& extras, std::span<const Column> kept) {
  constexpr std::size_t piece = std::size_t{1} << 16;
  std::vector<std::string> labels;
  for (const std::string& label : model.labels()) labels.push_back(csv_cell(label));
  const std::size_t width = predictions.decisions_per_row;
  const std::size_t probabilities = extras.probabilities ? labels.size() : 0;
  std::string text = header(model, probabilities, width, kept);
  const auto append = [&](std::span<const double> numbers, std::size_t row, std::size_t count) {
    for (const double value : numbers.subspan(row * count, count)) {
      fmt::format_to(std::back_inserter(text), ",{}", value);
    }
  };
  for (std::size_t row = 0; row < predictions.classes.size() + predictions.values.size(); ++row) {
    for (const Column& column : kept) text += csv_cell(column.text_at(row)) + ',';
    text += labels.empty() ? fmt::format("{}", predictions.values[row])
                           : labels[static_cast<std::size_t>(predictions.classes[row])];
    append(predictions.probabilities, row, probabilities);
    append(predictions.decisions, row, width);
    text += '\n';
    if (text.size() >= piece) {
      out.write(text);
      text.clear();
    }
  }
  out.write(text);
}

}  // namespace hingewood::cli
