#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hingewood/comparison.hpp"
#include "hingewood/model.hpp"

namespace hingewood {

struct Figure {
  std::string name;  ///< Such as "boundary". It never holds a user's text.
  std::string title;
  std::string caption;
  std::string svg;  ///< A whole document, which can also stand inside a page.
};

struct ReportOptions {
  std::string target = {};  ///< As for `evaluate`.
  /// Each row's label or value, in place of a column of the table.
  std::optional<Column> truth = std::nullopt;
  /// The two columns of the boundary. By default they are the numeric ones that matter most.
  std::vector<std::string> columns = {};
  std::size_t row = 0;     ///< The row of the waterfall, from 0.
  std::uint64_t seed = 0;  ///< Chooses the samples of large data.
  ScoreOptions scoring = {};
};

/// A model in words and pictures. docs/report.md describes it.
struct Report {
  std::string title;
  std::vector<std::string> summary = {};
  std::vector<std::string> warnings = {};
  std::vector<std::string> notes = {};  ///< What was sampled or left out.
  std::vector<Figure> figures = {};
  /// All of the above as one HTML element, whose styles reach nothing outside it.
  std::string element = {};

  /// A page that needs no other file, no network and no script.
  [[nodiscard]] std::string html() const;

  void save(const std::filesystem::path& path, const Context& context = {}) const;

  /// Writes NAME.svg for each figure, and makes the folder if it is absent.
  void save_figures(const std::filesystem::path& folder, const Context& context = {}) const;
};

/// Scores and explains a model on labelled rows, which should be others than it was trained on.
/// An outlier detector needs no labels. Throws `ParameterError` for an option that does not apply.
Report report(const Model& model, const Table& table, const ReportOptions& options = {},
              const Context& context = {});

/// The contenders side by side, and then the winner on the rows that were held out.
Report report(const Examples& examples, const Comparison& comparison, const Context& context = {});

}  // namespace hingewood
