#pragma once

#include <string>

#include "hingewood/detail/summary.hpp"
#include "hingewood/detail/text_layout.hpp"
#include "hingewood/equation.hpp"
#include "hingewood/model.hpp"

/// What is printed of an SVM. Each is empty for any other kind of model.
namespace hingewood::render {

/// The lines that `train` and `show` both print.
TextRows svm_summary(const Model& model, const Summary& summary);

/// The lines that only `show` adds.
TextRows svm_details(const Model& model, const Summary& summary);

/// Margins by function, classes, and linear equations.
std::string svm_listings(const Model& model, const Summary& summary);

/// What the value of a term's column counts. Empty for a plain number or a category.
std::string term_unit(const Term& term, const Schema& schema);

}  // namespace hingewood::render
