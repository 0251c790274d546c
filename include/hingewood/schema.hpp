#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hingewood/table.hpp"

namespace hingewood {

/// One input column as training saw it.
struct Feature {
  std::string name;
  ColumnKind kind = ColumnKind::numeric;
  /// In code point order. If training had missing values, the first is the empty text.
  std::vector<std::string> categories = {};
  Notation notation = {};
  /// Only for a column of text, whose categories after the empty one are its words: the inverse
  /// document frequency of each.
  std::vector<double> idf = {};

  [[nodiscard]] bool is_text() const { return !idf.empty(); }
};

/// The input that a model expects.
struct Schema {
  Format format = Format::array;
  std::size_t width = 0;  ///< The number of input columns.
  /// One for each input column, or empty if training saw a block without names.
  std::vector<Feature> features = {};
  std::string target = {};      ///< The name of the target column, or empty.
  std::size_t first_index = 0;  ///< As in `Source`.
  Notation target_notation = {};
  /// Every column of the training table, used or not. They name those of a file with no header.
  std::vector<std::string> table_columns = {};
  /// As in `ReadOptions`.
  std::vector<std::string> missing = {};
  std::vector<std::string> not_missing = {};
  /// The columns, ascending, in which training lacked many values. Others may not be all empty
  /// without a warning.
  std::vector<std::size_t> incomplete_columns = {};
};

/// What the text of a class label stands for.
enum class LabelKind : std::uint8_t {
  integer,  ///< Digits with an optional sign.
  real,     ///< Any finite number.
  boolean,  ///< "false" or "true", in any case.
  text,
};

/// A target with its classes numbered.
struct Classes {
  std::vector<std::string> labels;  ///< Distinct, and spelled as the user spells them.
  LabelKind kind = LabelKind::text;
  std::vector<std::int32_t> codes = {};  ///< Each row's index into `labels`.
};

/// Numbers the classes in scikit-learn's order: by value if every label is a number, and else by
/// code point. Equal numbers are one class, spelled as it first appears. A row with no label gets
/// `Column::missing_code`.
Classes find_classes(const Column& target);

}  // namespace hingewood
