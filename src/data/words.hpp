#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "hingewood/schema.hpp"

/// Columns of text as tf-idf vectors (Salton and Buckley, 1988).
namespace hingewood {

/// Every fold and every candidate of a search reads the same texts, so they are split once.
struct Column::Words {
  struct Count {
    std::uint32_t word;
    std::uint32_t times;
  };

  std::once_flag is_found;
  std::vector<std::string> all;  ///< In code point order.
  std::vector<std::size_t> starts = {0};
  std::vector<Count> counts;

  /// Those of one category, by rising word.
  [[nodiscard]] std::span<const Count> of(std::int32_t code) const {
    if (code == Column::missing_code) return {};
    return std::span(counts).subspan(starts[code], starts[code + 1] - starts[code]);
  }
};

}  // namespace hingewood

namespace hingewood::data {

/// Whether the column's cells are mostly sentences, rather than names, codes or categories.
bool holds_sentences(const Column& column);

/// Gives the feature the words that enough of the rows with weight have, and their `idf`.
void fit_vocabulary(Feature& feature, const Column& column, std::span<const double> weights);

/// Each row of a column as a vector of length 1 over a feature's words.
class TfIdf {
 public:
  struct Cell {
    std::size_t word;  ///< An index into the feature's categories.
    double value;
  };

  /// `column` is categorical, and `feature` must outlive the result.
  TfIdf(const Column& column, const Feature& feature);

  [[nodiscard]] const Column& column() const { return column_; }

  [[nodiscard]] bool is_empty(std::size_t row) const {
    return words_->of(column_.codes()[row]).empty();
  }
  [[nodiscard]] std::size_t cell_count(std::size_t row) const;

  /// By rising word. Unknown words have no part.
  [[nodiscard]] std::vector<Cell> cells(std::size_t row) const;

 private:
  Column column_;
  const Column::Words* words_;
  std::span<const double> idf_;
  std::vector<std::size_t> places_;  ///< Of each of the column's words, or 0 if it is unknown.
};

}  // namespace hingewood::data
