#pragma once

#include <cstdint>
#include <vector>

#include "data/schema.hpp"
#include "model/parts.hpp"

/// Between the raw columns, which explanations speak of, and the prepared ones that an SVM sees.
namespace hingewood::explaining {

/// The result may be a view of `input`.
inline Matrix prepared_rows(const Model& model, const data::InputRows& input,
                            const Context& context) {
  const data::Preparation& steps = model.parts().preparation;
  const bool has_missing = data::check_cells(input, !steps.fills.empty(), context);
  return data::prepare_rows(input, steps, has_missing, 0, input.rows(), context);
}

/// The raw column of each prepared one.
inline std::vector<std::size_t> raw_columns(const Schema& schema) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < schema.width; ++column) {
    const bool is_encoded = data::is_categorical(schema, column);
    columns.insert(columns.end(), is_encoded ? schema.features[column].categories.size() : 1,
                   column);
  }
  return columns;
}

inline std::int32_t class_of_support_vector(const KernelSvm& svm, std::size_t vector) {
  std::int32_t label = 0;
  while (vector >= svm.support_counts[label]) vector -= svm.support_counts[label++];
  return label;
}

}  // namespace hingewood::explaining
