#include "hingewood/export.hpp"

#include <algorithm>
#include <array>
#include <concepts>
#include <iterator>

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

void warn_of_ranges(const Model& model, const Context& context) {
  if (model.most_coverage() > 0 || get_param(model.params(), "quantiles") == ParamValue(true)) {
    context.warn(
        "the export gives no intervals, prediction sets or quantiles; predict with the model file "
        "for those");
  }
}

/// One bare expression, or else a list of named ones.
std::string export_sql(const Model& model, bool proba, const Context& context) {
  std::vector<std::string> names;
  std::vector<std::string> expressions;
  const auto add = [&](const Model& own, const std::string& target) {
    const Context told = names.empty() ? context : context.quiet();
    std::ranges::move(sql_expressions(own, proba, told), std::back_inserter(expressions));
    if (!proba) names.push_back(target);
    for (const std::string& label : own.labels().first(proba ? own.labels().size() : 0))
      names.push_back(fmt::format("probability_{}{}{}", target, target.empty() ? "" : "_", label));
  };
  for (const TargetInfo& target : model.targets()) add(model.for_target(target.name), target.name);
  if (model.targets().empty()) add(model, "");
  if (model.targets().empty() && !proba) return expressions.front() + '\n';
  if (constexpr std::size_t most_columns = 2000; names.size() > most_columns) {
    fail<ParameterError>("the query would have {} columns, and SQLite takes {}; export as c",
                         names.size(), most_columns);
  }
  std::string text;
  for (std::size_t index = 0; index < names.size(); ++index) {
    text += fmt::format("{} AS {}{}\n", expressions[index], sql_quoted(names[index], '"'),
                        index + 1 < names.size() ? "," : "");
  }
  return text;
}

template <std::derived_from<model::SvmModel> Svm>
std::string export_svm(const Model& model, const Svm& svm, ExportFormat format,
                       std::string_view name, const Context& context) {
  if (format == ExportFormat::dot)
    fail<ParameterError>("dot draws one tree; for an SVM use report");
  if (format == ExportFormat::libsvm) {
    if constexpr (std::same_as<Svm, model::LocalModel>) {
      fail<ParameterError>(
          "a LIBSVM file holds one machine, and cell_size makes many; export as c");
    } else {
      return to_libsvm(model, svm, context);
    }
  }
  const SvmFunctions functions(model, svm);
  if (format == ExportFormat::json) return to_json(model, functions);
  return to_c(model, functions, name, context);
}

/// A header for each, one after another.
std::string export_each_target(const Model& model, std::string_view name, const Context& context) {
  std::string text;
  for (std::size_t index = 0; index < model.targets().size(); ++index) {
    const Model own = model.for_target(model.targets()[index].name);
    text += to_c(own, model::trees_model(own), fmt::format("{}_{}", name, index),
                 index == 0 ? context : context.quiet());
  }
  return text;
}

std::string export_trees(const Model& model, const model::TreesModel& trees, ExportFormat format,
                         std::string_view name, const Context& context) {
  if (format == ExportFormat::json) return to_json(model, trees, context);
  if (format == ExportFormat::c) {
    return model.targets().empty() ? to_c(model, trees, name, context)
                                   : export_each_target(model, name, context);
  }
  if (format == ExportFormat::libsvm) {
    fail<ParameterError>("a LIBSVM file holds an SVM, not a {}; export it as c or json",
                         model_name(model.params()));
  }
  if (trees.is_forest())
    fail<ParameterError>("dot draws one tree; choose one of the forest's with tree");
  return to_dot(model, trees.trees().front());
}

std::string export_blend(const Model& model, ExportFormat format, std::string_view name,
                         const Context& context) {
  if (format != ExportFormat::c && format != ExportFormat::json)
    fail<ParameterError>("{} holds one model, not a blend; export it as c or json",
                         format_names[static_cast<std::size_t>(format)]);
  std::vector<std::string> parts;
  for (const auto& [weight, member] : model::averaged_members(model)) {
    ExportOptions options;
    if (format == ExportFormat::c) options.name = fmt::format("{}_{}", name, parts.size());
    parts.push_back(export_model(member, format, options, context.quiet()));
  }
  return format == ExportFormat::c ? blend_to_c(model, parts, name) : blend_to_json(model, parts);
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
  if (options.proba && format != ExportFormat::sql)
    fail<ParameterError>(
        "proba applies to the format sql alone; the others hold any probabilities");
  if (options.proba) model::allocate_predictions(model, 0, {.probabilities = true});
  if (const Summary summary = summarise(model);
      options.tree && (!summary.trees || summary.trees->is_single)) {
    fail<ParameterError>("tree applies to a forest alone; leave it out");
  }
  const Model chosen = options.tree ? single_tree(model, *options.tree) : model;
  if (format > ExportFormat::libsvm)
    fail<ParameterError>("the format is unknown; take one from parse_export_format");
  if (format != ExportFormat::dot)
    data::refuse_text(chosen.schema(), "an export", "predict with the model file");
  if (format == ExportFormat::libsvm && chosen.has_log_target())
    fail<ParameterError>("a LIBSVM file cannot undo `target_transform`; export as c");
  if (format == ExportFormat::sql || format == ExportFormat::c) {
    refuse_zero_bytes(chosen, format == ExportFormat::c ? "C" : "SQL");
    warn_of_coercion(chosen.schema(), context);
  }
  if (format != ExportFormat::dot) warn_of_ranges(chosen, context);
  if (format == ExportFormat::sql) return export_sql(chosen, options.proba, context);
  const std::string name = options.name.value_or("model");
  return model::visit_kind(
      chosen,
      [&](const model::KernelModel& svm) { return export_svm(chosen, svm, format, name, context); },
      [&](const model::LocalModel& svm) { return export_svm(chosen, svm, format, name, context); },
      [&](const model::LinearModel& svm) { return export_svm(chosen, svm, format, name, context); },
      [&](const model::TreesModel& trees) {
        return export_trees(chosen, trees, format, name, context);
      },
      [&](const model::BlendModel&) { return export_blend(chosen, format, name, context); });
}

}  // namespace hingewood
