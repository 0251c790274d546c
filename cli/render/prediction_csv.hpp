#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/model.hpp"
#include "hingewood/output_file.hpp"

namespace hingewood::cli {

/// Quoted if need be, and never a formula to a spreadsheet or a command to a terminal.
std::string csv_cell(std::string text, bool on_terminal);

/// Writes the kept columns, then "prediction", then any probabilities and decision values.
class PredictionCsv {
 public:
  /// The file and the model must outlive the writer.
  PredictionCsv(OutputFile& out, const Model& model);

  /// Adds a batch of rows. The first brings the header.
  void write(std::span<const Column> kept, const Predictions& predictions);

 private:
  [[nodiscard]] std::string cell(const std::string& text) const {
    return csv_cell(text, on_terminal_);
  }
  [[nodiscard]] std::string header(std::span<const Column> kept,
                                   const Predictions& predictions) const;

  OutputFile* out_;
  const Model* model_;
  bool on_terminal_;
  bool has_header_ = false;
  std::vector<std::string> labels_;  ///< As cells.
};

}  // namespace hingewood::cli
