#include "hingewood/export.hpp"

#include <algorithm>
#include <array>
#include <concepts>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "export/formats.hpp"
#include "export/sql/text.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using namespace exporting;

constexpr std::array<std::string_view, 5> format_names = {"json", "dot", "sql", "c", "libsvm"};

void refuse_zero_bytes(const Model& model, std::string_view language) {
  const auto check = [&](const std::string& text) {
    if (text.find('\0') == std::string::npos) return;
    fail<ParameterError>("{} holds a zero byte, which ends a text in {}; export as json",
                         text::quote(text), language);
  };
  std::ranges::for_each(model.labels(), check);
  std::ranges::for_each(model.targets(), check, &TargetInfo::name);
  for (const Feature& feature : model.schema().features) {
    check(feature.name);
    std::ranges::for_each(data::category_names(feature), check);
  }
}

/// An export reads fewer spellings than the model, so it cannot tell which cells mean no value.
void warn_of_coercion(const Schema& schema, const Context& context) {
  for (const Feature& feature : schema.features) {
    if (!feature.notation.coerces) continue;
    context.warn(fmt::format(
        "the export does not apply `coerce` to column {}, and gives no prediction for a cell that "
        "it cannot read; empty such cells first",
        text::quote(feature.name)));
  }
}

template <std::derived_from<model::SvmModel> Svm>
std::string export_svm(const Model& model, const Svm& svm, ExportFormat format,
                       std::string_view name, const Context& context) {
  if (format == ExportFormat::dot)
    fail<ParameterError>("dot draws one tree; for an SVM use report");
  if (format == ExportFormat::libsvm) return to_libsvm(model, svm, context);
  const SvmFunctions functions(model, svm);
  if (format == ExportFormat::json) return to_json(model, functions);
  if (format == ExportFormat::sql) return to_sql(model, functions) + '\n';
  return to_c(model, functions, name, context);
}

std::string export_trees(const Model& model, const model::TreesModel& trees, ExportFormat format,
                         std::string_view name, const Context& context);

/// A header or a named expression for each, one after another.
std::string export_each_target(const Model& model, ExportFormat format, std::string_view name,
                               const Context& context) {
  std::string text;
  for (std::size_t index = 0; index < model.targets().size(); ++index) {
    const std::string& target = model.targets()[index].name;
    const Model own = model.for_target(target);
    const Context told = index == 0 ? context : context.quiet();
    if (format == ExportFormat::c) {
      text += export_trees(own, model::trees_model(own), format, fmt::format("{}_{}", name, index),
                           told);
      continue;
    }
    std::string expression = export_trees(own, model::trees_model(own), format, name, told);
    expression.pop_back();
    text += fmt::format("{} AS {}{}\n", expression, sql_quoted(target, '"'),
                        index + 1 < model.targets().size() ? "," : "");
  }
  return text;
}

std::string export_trees(const Model& model, const model::TreesModel& trees, ExportFormat format,
                         std::string_view name, const Context& context) {
  if (format == ExportFormat::json) return to_json(model, trees, context);
  if (!model.targets().empty() && (format == ExportFormat::c || format == ExportFormat::sql))
    return export_each_target(model, format, name, context);
  if (format == ExportFormat::c) return to_c(model, trees, name, context);
  if (format == ExportFormat::libsvm) {
    fail<ParameterError>("a LIBSVM file holds an SVM, not a {}; export it as c or json",
                         model_name(model.params()));
  }
  if (const Tree& tree = trees.trees().front(); !trees.is_forest())
    return format == ExportFormat::dot ? to_dot(model, tree) : to_sql(model, tree, context) + '\n';
  if (format == ExportFormat::dot)
    fail<ParameterError>("dot draws one tree; choose one of the forest's with tree");
  fail<ParameterError>(
      "sql holds a tree or a linear model, not a forest; export as c, or choose one tree");
}

}  // namespace

ExportFormat parse_export_format(std::string_view name) {
  const auto found = std::ranges::find(format_names, name);
  if (found != format_names.end()) return static_cast<ExportFormat>(found - format_names.begin());
  if (name == "onnx") {
    fail<ParameterError>("onnx is exported from Python: hingewood.load(MODEL).export(\"onnx\")");
  }
  fail<ParameterError>("the format is {}; it must be json, dot, sql, c, libsvm or, in Python, onnx",
                       text::quote(name));
}

std::string export_model(const Model& model, ExportFormat format, const ExportOptions& options,
                         const Context& context) {
  if (options.name && format != ExportFormat::c) {
    fail<ParameterError>("name applies to the format c alone; leave it out");
  }
  if (const Summary summary = summarise(model);
      options.tree && (!summary.trees || summary.trees->is_single)) {
    fail<ParameterError>("tree applies to a forest alone; leave it out");
  }
  const Model chosen = options.tree ? single_tree(model, *options.tree) : model;
  if (format > ExportFormat::libsvm)
    fail<ParameterError>("the format is unknown; take one from parse_export_format");
  if (format == ExportFormat::sql || format == ExportFormat::c) {
    refuse_zero_bytes(chosen, format == ExportFormat::c ? "C" : "SQL");
    warn_of_coercion(chosen.schema(), context);
  }
  const std::string name = options.name.value_or("model");
  return model::visit_kind(
      chosen,
      [&](const model::KernelModel& svm) { return export_svm(chosen, svm, format, name, context); },
      [&](const model::LinearModel& svm) { return export_svm(chosen, svm, format, name, context); },
      [&](const model::TreesModel& trees) {
        return export_trees(chosen, trees, format, name, context);
      });
}

}  // namespace hingewood
