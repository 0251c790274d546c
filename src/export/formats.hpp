#pragma once

#include <span>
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

/// `members` are the exports of its members. Their C headers are called `name_0` and so on.
std::string blend_to_json(const Model& model, std::span<const std::string> members);
std::string blend_to_c(const Model& model, std::span<const std::string> members,
                       std::string_view name);

/// As `to_sql`, for any kind of model with one target.
std::vector<std::string> sql_expressions(const Model& model, bool proba, const Context& context);

/// Whether an SVM predicts a row that lacks a number. Trees always do.
inline bool imputes(const Model& model) { return !model.parts().preparation.fills.empty(); }

}  // namespace hingewood::exporting
