#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood {

/// The weight on a numeric column's value, or on a categorical column's having one category.
struct Term {
  std::size_t column = 0;                    ///< Of the model's schema.
  std::optional<std::size_t> category = {};  ///< An index into that feature's categories.
  double weight = 0;
};

/// A linear decision function of the raw input, with the scaling undone.
struct Equation {
  std::vector<Term> terms;  ///< In the order of the columns, without those that weigh zero.
  double intercept = 0;
};

/// One for each decision function of a linear SVM or a linear kernel, and else none.
std::vector<Equation> linear_equations(const Model& model);

}  // namespace hingewood
