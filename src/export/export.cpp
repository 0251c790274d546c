#include "hingewood/export.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "export/formats.hpp"
#include "hingewood/tree_model.hpp"
#include "model/parts.hpp"

namespace hingewood {
namespace {

constexpr std::array<std::string_view, 5> format_names = {"json", "dot", "sql", "c", "libsvm"};

std::string_view counted_in(const Notation& notation) {
  if (notation.meaning == Meaning::date) return "days since 1970-01-01 UTC";
  if (notation.meaning == Meaning::time) return "hours";
  if (!notation.levels.empty()) return "the place of its level, counted from 0";
  return notation.unit == "%" ? "a fraction, so 0.5 for 50%" : "";
}

void warn_of_notations(const Schema& schema, const Context& context) {
  for (const Feature& feature : schema.features) {
    if (const std::string_view unit = counted_in(feature.notation); !unit.empty()) {
      context.warn(fmt::format("the export reads numbers only; give it the column {} as {}",
                               quote(feature.name), unit));
    }
  }
}

void refuse_zero_bytes(const Model& model, std::string_view language) {
  const auto check = [&](const std::string& text) {
    if (text.find('\0') == std::string::npos) return;
    fail<ParameterError>("{} holds a zero byte, which ends a text in {}; export as json",
                         quote(text), language);
  };
  std::ranges::for_each(model.labels(), check);
  for (const Feature& feature : model.schema().features) {
    check(feature.name);
    std::ranges::for_each(category_names(feature), check);
  }
}

std::string to_sql(const Model& model, const Context& context) {
  if (std::holds_alternative<ForestParams>(model.params())) {
    fail<ParameterError>(
        "sql holds a tree or a linear model, not a forest; export as c, or choose one tree");
  }
  refuse_zero_bytes(model, "SQL");
  return (model.trees().empty() ? linear_to_sql(model) : tree_to_sql(model, context)) + '\n';
}

}  // namespace

std::string export_name(const Schema& schema, std::size_t column) {
  return schema.features.empty() ? fmt::format("x{}", column + schema.first_index)
                                 : schema.features[column].name;
}

bool takes_missing_numbers(const Model& model) {
  return !model.trees().empty() || !model.parts().preparation.fills.empty();
}

ExportFormat parse_export_format(std::string_view name) {
  const auto found = std::ranges::find(format_names, name);
  if (found != format_names.end()) return static_cast<ExportFormat>(found - format_names.begin());
  if (name == "onnx") {
    fail<ParameterError>("onnx is exported from Python: hingewood.load(MODEL).export(\"onnx\")");
  }
  fail<ParameterError>("the format is {}; it must be json, dot, sql, c, libsvm or, in Python, onnx",
                       quote(name));
}

std::string export_model(const Model& model, ExportFormat format, const ExportOptions& options,
                         const Context& context) {
  if (options.name && format != ExportFormat::c) {
    fail<ParameterError>("name applies to the format c alone; leave it out");
  }
  if (options.tree && !std::holds_alternative<ForestParams>(model.params())) {
    fail<ParameterError>("tree applies to a forest alone; leave it out");
  }
  const Model chosen = options.tree ? single_tree(model, *options.tree) : model;
  switch (format) {
    case ExportFormat::json:
      return to_json(chosen, context);
    case ExportFormat::dot:
      return to_dot(chosen);
    case ExportFormat::sql:
      return to_sql(chosen, context);
    case ExportFormat::c:
      refuse_zero_bytes(chosen, "C");
      return to_c(chosen, options.name.value_or("model"), context);
    case ExportFormat::libsvm: {
      std::string text = to_libsvm(chosen, context);
      warn_of_notations(chosen.schema(), context);
      return text;
    }
    default:
      fail<ParameterError>("the format is unknown; take one from parse_export_format");
  }
}

}  // namespace hingewood
