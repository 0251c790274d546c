#include "hingewood/explain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/function_ref.hpp"
#include "core/parallel.hpp"
#include "data/memory_limit.hpp"
#include "data/near_names.hpp"
#include "explain/cells.hpp"
#include "explain/outputs.hpp"
#include "explain/shapley.hpp"
#include "model/parts.hpp"
#include "text/messages.hpp"

namespace hingewood {

using namespace explaining;

namespace {

/// Turns shares of the one output, which is `what`, into shares of a `curve` of it.
void rescale(FunctionRef<double(double)> curve, std::string_view what, std::string_view result,
             std::size_t rows, Explanation& out) {
  const double base = out.base_values[0];
  out.base_values[0] = curve(base);
  out.method = fmt::format("{} for the {}, and rescaled to add up to the {}",
                           out.errors.empty() ? "exact" : "estimated", what, result);
  for (std::size_t row = 0; row < rows; ++row) {
    const RowEntries entries(out, row);
    const double sum = std::reduce(entries.values.begin(), entries.values.end());
    const double step = std::abs(sum) > 1e-6 ? sum : 1e-6;
    const double slope = (curve(base + step) - out.base_values[0]) / step;
    for (double& value : entries.values) value *= slope;
    for (double& error : entries.errors) error *= std::abs(slope);
  }
}

}  // namespace

std::string column_name(const Schema& schema, std::size_t column) {
  return schema.features.empty() ? fmt::format("x[{}]", column + schema.first_index)
                                 : schema.features[column].name;
}

std::size_t find_column(const Schema& schema, std::string_view name) {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < schema.width; ++column) {
    if (names.emplace_back(column_name(schema, column)) == name) return column;
  }
  if (std::ranges::count(schema.table_columns, name) > 0) {
    fail<ParameterError>("the model does not learn from column {}; choose one of {}",
                         text::quote(name), text::quote_list(names));
  }
  fail<ParameterError>("the model has no column {}; {}", text::quote(name),
                       data::suggest(name, names));
}

std::vector<std::string> output_titles(const Model& model, Decisions decisions) {
  std::vector<std::string> titles = output_names(model, decisions);
  std::string_view kind = model.has_decisions() ? "Decision value for " : "Probability of ";
  if (model.task() == Task::regress)
    kind = model.schema().target.empty() && model.targets().empty() ? "The " : "Predicted ";
  if (model::counts_votes(model) && decisions != Decisions::pairwise) kind = "Votes for ";
  for (std::string& title : titles) title.insert(0, kind);
  return titles;
}

std::vector<double> model_cells(const Model& model, const Table& table, const Context& context) {
  return explaining::Cells(table, model.schema(), context).values;
}

std::string cell_text(const Schema& schema, std::size_t column, double cell) {
  return explaining::spell_cell(schema, column, cell);
}

std::vector<std::string> output_names(const Model& model, Decisions decisions) {
  const auto labels = model.labels();
  std::vector<std::string> names;
  for (const TargetInfo& target : model.targets()) {
    if (target.classes == 0) names.push_back(target.name);
    for (const std::string& label :
         labels.subspan(std::min(names.size(), labels.size()), target.classes))
      names.push_back(fmt::format("{} = {}", target.name, label));
  }
  if (!names.empty()) return names;
  if (model.task() == Task::regress)
    return {model.schema().target.empty() ? "prediction" : model.schema().target};
  if (model.has_decisions() && labels.size() == 2) return {labels[1]};
  const std::vector<Contrast> contrasts = model.contrasts();
  if (decisions != Decisions::pairwise || contrasts.empty() ||
      contrasts[0].negative == Contrast::rest)
    return {labels.begin(), labels.end()};
  names.reserve(contrasts.size());
  for (const auto [positive, negative] : contrasts)
    names.push_back(fmt::format("{} vs {}", labels[positive], labels[negative]));
  return names;
}

std::vector<double> outputs(const Model& model, const Table& table, Decisions decisions,
                            const Context& context) {
  Predictions predictions = model.predict_rows(table, output_extras(model, decisions), context);
  return std::move(outputs_in(predictions));
}

Explanation explain(const Model& model, const Table& table, const ExplainOptions& options,
                    const Context& context) {
  if (options.decisions == Decisions::none || options.samples == 0) {
    fail<ParameterError>("an explanation needs decisions of some kind, and samples above 0");
  }
  const Schema& schema = model.schema();
  const data::InputRows input(table, schema, context);
  Explanation out = {.feature_names = {}, .output_names = output_names(model, options.decisions)};
  data::require_memory(static_cast<double>(schema.width) * sizeof(std::string),
                       "the names of the columns", "number the columns without large gaps");
  out.feature_names.reserve(schema.width);
  for (std::size_t column = 0; column < schema.width; ++column)
    out.feature_names.push_back(column_name(schema, column));
  out.base_values.resize(out.output_names.size());
  const bool is_sparse = gets_sparse_values(input);
  if (!is_sparse) allocate_dense(input.rows(), out);
  const auto refuse_pairwise = [&] {
    if (options.decisions == Decisions::pairwise)
      fail<ParameterError>("pairwise applies only to a kernel SVM; leave it out");
  };
  const auto game = [&](const model::SvmModel& svm) {
    SvmGame own(model, svm, input, options, context.without_progress());
    if (is_sparse) allocate_sparse(own.rows, own.background, out);
    return own;
  };
  with_threads(context, [&] {
    model::visit_kind(
        model,
        [&](const model::KernelModel& svm) {
          refuse_precomputed(svm);
          explain_kernel_svm(game(svm), svm, options, out, context);
        },
        [&](const model::LocalModel& svm) { explain_local_svm(game(svm), options, out, context); },
        [&](const model::LinearModel& svm) {
          refuse_pairwise();
          explain_linear_svm(game(svm), options, out, context);
        },
        [&](const model::TreesModel& trees) {
          if (options.background != nullptr) {
            fail<ParameterError>(
                "background does not apply to trees, which follow their training rows; leave it "
                "out");
          }
          refuse_pairwise();
          data::check_cells(input, true, context);
          if (is_sparse) {
            allocate_sparse(*input.block(), empty_row(*input.block()), out);
            explain_trees_from_zero(trees, *input.block(), out, context);
          } else {
            explain_trees(trees, input, out, context);
          }
          if (const auto& isolation = trees.forest().isolation)
            rescale([&](double path) { return isolation->decision(path); }, "path length",
                    "decision value", input.rows(), out);
        },
        [&](const model::BlendModel&) {
          if (options.background != nullptr)
            fail<ParameterError>(
                "background does not apply to a blend, whose members keep their own; leave it out");
          refuse_pairwise();
          if (is_sparse) allocate_sparse(*input.block(), empty_row(*input.block()), out);
          explain_blend(model, table, options, out, context);
        });
  });
  if (model.has_log_target())
    rescale([](double value) { return std::exp(value); }, "logarithm", "prediction", input.rows(),
            out);
  if (is_sparse) drop_empty_entries(out);
  return out;
}

}  // namespace hingewood
