#include "prediction_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "hingewood/printable.hpp"

namespace hingewood::cli {
namespace {

/// Digits with perhaps a fraction, after a point or a comma, and an exponent.
bool is_unsigned_number(std::string text) {
  if (text.find_first_of("0123456789.") != 0) return false;
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, value).ptr == end;
}

/// Whether a spreadsheet, which may trim spaces first, could take the text for a formula.
bool could_be_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.starts_with('+') || text.starts_with('-'))
    return !is_unsigned_number(std::string(text.substr(1)));
  return text.substr(0, 1).find_first_of("=@\t\r") == 0;
}

}  // namespace

PredictionCsv::PredictionCsv(OutputFile& out, const Model& model, std::vector<double> quantiles)
    : out_(&out),
      model_(&model),
      quantiles_(std::move(quantiles)),
      on_terminal_(out.is_terminal()) {
  for (const std::string& label : model.labels()) labels_.push_back(cell(label));
}

std::string csv_cell(std::string text, bool on_terminal) {
  if (could_be_formula(text)) text.insert(0, 1, '\'');
  if (on_terminal) text = printable(text);
  const bool padded = text.starts_with(' ') || text.ends_with(' ');
  // Many spreadsheets split at semicolons, which would start a new cell within this one.
  if (!padded && text.find_first_of(",;\"\r\n\t") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string kept_header(std::span<const Column> kept, std::span<const std::string> names,
                        bool on_terminal) {
  std::string line;
  for (const Column& column : kept) {
    if (std::ranges::count(names, column.name()) > 0) {
      throw ParameterError(fmt::format(
          "--keep {} would repeat a column of the output; rename it in the data", column.name()));
    }
    line += csv_cell(column.name(), on_terminal) + ',';
  }
  return line;
}

/// The labels between bars. A backslash goes before a bar or a backslash within one.
std::string PredictionCsv::set_cell(std::span<const std::uint8_t> members) const {
  std::string text;
  for (std::size_t label = 0; label < members.size(); ++label) {
    if (members[label] == 0) continue;
    if (!text.empty()) text += '|';
    for (const char letter : model_->labels()[label])
      text.append(letter == '|' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
  }
  return cell(text);
}

std::string PredictionCsv::header(std::span<const Column> kept,
                                  const Predictions& predictions) const {
  std::vector<std::string> names;
  std::vector<std::string> stems;  // One for each label.
  for (const TargetInfo& target : model_->targets()) {
    names.push_back("prediction_" + target.name);
    stems.insert(stems.end(), target.classes, "probability_" + target.name + "_");
  }
  if (names.empty()) names = {"prediction"};
  if (!predictions.intervals.empty()) names.insert(names.end(), {"lower", "upper"});
  if (!predictions.sets.empty()) names.emplace_back("prediction_set");
  for (const double level : quantiles_) names.push_back(fmt::format("quantile_{}", level));
  stems.resize(model_->labels().size(), "probability_");
  for (std::size_t label = 0; label < stems.size() && !predictions.probabilities.empty(); ++label)
    names.push_back(stems[label] + model_->labels()[label]);
  const std::size_t decisions = predictions.decisions_per_row;
  for (std::size_t index = 0; index < decisions; ++index) {
    names.push_back(decisions == 1 ? "decision" : "decision_" + model_->labels()[index]);
  }
  std::string line = kept_header(kept, names, on_terminal_);
  for (const std::string& name : names) line += cell(name) + ',';
  line.back() = '\n';
  return line;
}

void PredictionCsv::write(std::span<const Column> kept, const Predictions& predictions) {
  constexpr std::size_t piece = std::size_t{1} << 16;
  const std::size_t targets = std::max<std::size_t>(model_->targets().size(), 1);
  const std::size_t rows = (predictions.classes.size() + predictions.values.size()) / targets;
  std::string text = std::exchange(has_header_, true) ? "" : header(kept, predictions);
  const auto append = [&](std::span<const double> numbers, std::size_t row) {
    const std::size_t count = numbers.size() / rows;
    for (const double value : numbers.subspan(row * count, count)) {
      fmt::format_to(std::back_inserter(text), ",{}", value);
    }
  };
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Column& column : kept) text += cell(column.text_at(row)) + ',';
    for (std::size_t place = row * targets; place < (row + 1) * targets; ++place) {
      if (place > row * targets) text += ',';
      text += labels_.empty() ? fmt::format("{}", predictions.values[place])
                              : labels_[static_cast<std::size_t>(predictions.classes[place])];
    }
    append(predictions.intervals, row);
    if (!predictions.sets.empty())
      text +=
          ',' + set_cell(std::span(predictions.sets).subspan(row * labels_.size(), labels_.size()));
    append(predictions.quantiles, row);
    append(predictions.probabilities, row);
    append(predictions.decisions, row);
    text += '\n';
    if (text.size() >= piece) {
      out_->write(text);
      text.clear();
    }
  }
  out_->write(text);
}

}  // namespace hingewood::cli
