#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "export/svm_functions.hpp"

namespace hingewood::exporting {

std::string to_json(const Model& model, const SvmFunctions& svm);
/// With `proba`, an expression for each class, and else one.
std::vector<std::string> to_sql(const Model& model, const SvmFunctions& svm, bool proba);
std::string to_c(const Model& model, const SvmFunctions& svm, std::string_view name,
                 const Context& context);
std::string to_libsvm(const Model& model, const model::KernelModel& svm, const Context& context);
std::string to_libsvm(const Model& model, const model::LinearModel& svm, const Context& context);

std::string to_json(const Model& model, const model::TreesModel& trees, const Context& context);
std::string to_c(const Model& model, const model::TreesModel& trees, std::string_view name,
                 const Context& context);
std::vector<std::string> to_sql(const Model& model, const model::TreesModel& trees, bool proba,
                                const Context& context);
std::string to_dot(const Model& model, const Tree& tree);

/// Whether an SVM predicts a row that lacks a number. Trees always do.
inline bool imputes(const Model& model) { return !model.parts().preparation.fills.empty(); }

}  // namespace hingewood::exporting
