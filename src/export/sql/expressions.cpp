// The SQL of any model, and a blend's from that of its members.

#include "core/fail.hpp"
#include "export/formats.hpp"
#include "export/sql/text.hpp"

namespace hingewood::exporting {
namespace {

std::vector<std::string> blend_sql(const Model& model, bool proba, const Context& context) {
  const bool classifies = model.task() == Task::classify;
  std::vector<std::string> means(classifies ? model.labels().size() : 1);
  for (const auto& [weight, member] : model::averaged_members(model)) {
    const std::vector<std::string> own = sql_expressions(member, classifies, context);
    for (std::size_t index = 0; index < means.size(); ++index) {
      means[index] += fmt::format("{}{} * ({})", means[index].empty() ? "" : "\n+ ",
                                  sql_number(weight), own[index]);
    }
  }
  if (proba || !classifies) return means;
  const std::span<const std::string> labels = model.labels();
  if (labels.size() > 2) {
    return {fmt::format("CASE\n  WHEN {} IS NULL THEN NULL{}\nEND", means.front(),
                        sql_highest(sql_costed(means, model.costs()), labels))};
  }
  const std::size_t positive = model.threshold() ? model.positive_class().value_or(1) : 0;
  return {fmt::format("CASE {} >= {}\n  WHEN 1 = 1 THEN {}\n  WHEN 1 = 0 THEN {}\nEND",
                      means[positive], sql_number(model.threshold().value_or(0.5)),
                      sql_quoted(labels[positive]), sql_quoted(labels[1 - positive]))};
}

}  // namespace

std::vector<std::string> sql_expressions(const Model& model, bool proba, const Context& context) {
  std::vector<std::string> found = model::visit_kind(
      model, [&](const model::TreesModel& trees) { return to_sql(model, trees, proba, context); },
      [&](const model::BlendModel&) { return blend_sql(model, proba, context); },
      [](const model::LocalModel&) -> std::vector<std::string> {
        fail<ParameterError>("sql holds no SVM with a cell_size; export it as c or json");
      },
      [&](const auto& svm) { return to_sql(model, SvmFunctions(model, svm), proba); });
  if (model.has_log_target()) found.front() = fmt::format("EXP({})", found.front());
  return found;
}

}  // namespace hingewood::exporting
