#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/model.hpp"
#include "hingewood/output_file.hpp"

namespace hingewood::cli {

/// Quoted if need be, and never a formula to a spreadsheet or a command to a terminal.
std::string csv_cell(std::string text, bool on_terminal);

/// The header's cells for the kept columns, each with its comma. Throws if one is among `names`.
std::string kept_header(std::span<const Column> kept, std::span<const std::string> names,
                        bool on_terminal);

/// Writes the kept columns, then "prediction", then any range, quantiles, probabilities and
/// decision values.
class PredictionCsv {
 public:
  /// The file and the model must outlive the writer.
  PredictionCsv(OutputFile& out, const Model& model, std::vector<double> quantiles);

  /// Adds a batch of rows. The first brings the header.
  void write(std::span<const Column> kept, const Predictions& predictions);

 private:
  [[nodiscard]] std::string cell(const std::string& text) const {
    return csv_cell(text, on_terminal_);
  }
  [[nodiscard]] std::string header(std::span<const Column> kept,
                                   const Predictions& predictions) const;

  [[nodiscard]] std::string set_cell(std::span<const std::uint8_t> members) const;

  OutputFile* out_;
  const Model* model_;
  std::vector<double> quantiles_;
  bool on_terminal_;
  bool has_header_ = false;
  std::vector<std::string> labels_;  ///< As cells.
};

}  // namespace hingewood::cli
