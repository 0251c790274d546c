#include "hingewood/explain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "data/memory_limit.hpp"
#include "data/near_names.hpp"
#include "data/spelling.hpp"
#include "explain/svm_shapley.hpp"
#include "explain/tree_shapley.hpp"
#include "model/parts.hpp"
#include "model/svm_predictor.hpp"
#include "svm/expansion.hpp"

namespace hingewood {
namespace {

Matrix prepared_rows(const Model& model, const InputRows& input, const Context& context) {
  const Preparation& steps = model.parts().preparation;
  const bool has_missing = check_cells(input, !steps.fills.empty(), context);
  const Matrix rows = prepare_rows(input, steps, has_missing, 0, input.rows(), context);
  return rows.take(first_rows(rows.rows()));  // It may be a view of `input`.
}

void refuse_precomputed(const Model& model) {
  if (model.kernel_svm() != nullptr && model.kernel_svm()->kernel.kind == Kernel::precomputed) {
    fail<ParameterError>(
        "a precomputed kernel has no columns to explain a decision by; train on the columns "
        "themselves");
  }
}

Matrix background_of(const Model& model, const Table* given, const Context& context) {
  const Matrix rows =
      given != nullptr ? prepared_rows(model, InputRows(*given, model.schema(), context), context)
                       : dynamic_cast<const SvmPredictor&>(*model.parts().predictor).background();
  if (rows.rows() == 0)
    fail<ParameterError>("there are no background rows to compare with; give some{}",
                         model.training_rows() == 0 ? " as background, since a LIBSVM file has none"
                                                    : ", or train with background_rows above 0");
  return rows;
}

void explain_svm(const Model& model, const InputRows& input, const ExplainOptions& options,
                 Explanation& out, const Context& context) {
  refuse_precomputed(model);
  SvmGame game = {&model,
                  prepared_rows(model, input, context.without_progress()),
                  background_of(model, options.background, context.without_progress()),
                  {},
                  options.decisions};
  const Schema& schema = model.schema();
  for (std::size_t column = 0; column < schema.width; ++column) {
    const std::size_t categories =
        schema.features.empty() ? 0 : schema.features[column].categories.size();
    game.owners.insert(game.owners.end(), std::max<std::size_t>(categories, 1), column);
  }
  const auto others = game.outputs(game.background, context);
  for (std::size_t cell = 0; cell < others.size(); ++cell) {
    out.base_values[cell % out.base_values.size()] +=
        others[cell] / static_cast<double>(game.background.rows());
  }
  const KernelSvm* svm = model.kernel_svm();
  const bool counts_votes = game.counts_votes();
  if (svm == nullptr || (!counts_votes && svm->kernel.kind == Kernel::linear)) {
    out.method = "exact, each column's term of the equation";
    explain_linear(game, out);
  } else if (!counts_votes && svm->kernel.kind == Kernel::rbf) {
    out.method = "exact for the RBF kernel";
    explain_rbf(game, out, context);
  } else {
    explain_by_trial(game, options, out, context);
  }
  const bool is_mean = svm == nullptr && options.background == nullptr;
  out.method += is_mean ? ", against the mean training row"
                        : ", against " + counted(game.background.rows(), "background row");
}

double kernel_value(const KernelFunction& kernel, std::span<const double> left,
                    std::span<const double> right) {
  if (kernel.kind == Kernel::rbf) {
    const auto square = [](double one, double other) { return (one - other) * (one - other); };
    return std::exp(-kernel.gamma * std::inner_product(left.begin(), left.end(), right.begin(), 0.0,
                                                       std::plus(), square));
  }
  const double product = std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
  if (kernel.kind == Kernel::linear) return product;
  const double argument = (kernel.gamma * product) + kernel.coef0;
  return kernel.kind == Kernel::poly ? std::pow(argument, kernel.degree) : std::tanh(argument);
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
    fail<ParameterError>("the model does not learn from column {}; choose one of {}", quote(name),
                         quote_list(names));
  }
  fail<ParameterError>("the model has no column {}; {}", quote(name), suggest(name, names));
}

std::vector<std::string> output_names(const Model& model, Decisions decisions) {
  const auto labels = model.labels();
  if (model.task() == Task::regress)
    return {model.schema().target.empty() ? "prediction" : model.schema().target};
  if (model.trees().empty() && labels.size() == 2) return {labels[1]};
  if (model.kernel_svm() == nullptr || decisions != Decisions::pairwise)
    return {labels.begin(), labels.end()};
  std::vector<std::string> names;
  for (const auto [positive, negative] : model.contrasts())
    names.push_back(fmt::format("{} vs {}", labels[positive], labels[negative]));
  return names;
}

std::vector<double> outputs(const Model& model, const Table& table, Decisions decisions,
                            const Context& context) {
  if (model.task() == Task::regress) return model.predict_rows(table, {}, context).values;
  if (model.trees().empty()) return model.predict_rows(table, {decisions}, context).decisions;
  return model.predict_rows(table, {.probabilities = true}, context).probabilities;
}

Explanation explain(const Model& model, const Table& table, const ExplainOptions& options,
                    const Context& context) {
  if (options.decisions == Decisions::none || options.samples == 0) {
    fail<ParameterError>("an explanation needs decisions of some kind, and samples above 0");
  }
  if (!model.trees().empty() && options.background != nullptr) {
    fail<ParameterError>(
        "background does not apply to trees, which follow their training rows; leave it out");
  }
  if (model.kernel_svm() == nullptr && options.decisions == Decisions::pairwise) {
    fail<ParameterError>("pairwise applies only to a kernel SVM; leave it out");
  }
  const Schema& schema = model.schema();
  const InputRows input(table, schema, context);
  Explanation out = {.feature_names = {}, .output_names = output_names(model, options.decisions)};
  const std::size_t count = out.output_names.size();
  require_memory(static_cast<double>(input.rows()) *
                     static_cast<double>(schema.width * count * sizeof(double)),
                 "the explanations", "explain fewer rows at a time");
  for (std::size_t column = 0; column < schema.width; ++column)
    out.feature_names.push_back(column_name(schema, column));
  out.base_values.resize(count);
  out.values.resize(input.rows() * schema.width * count);
  with_threads(context, [&] {
    if (model.trees().empty()) {
      explain_svm(model, input, options, out, context);
      return;
    }
    check_cells(input, true, context);
    out.method = "exact, along the trees' paths";
    explain_trees(model, input, out, context);
  });
  return out;
}

std::vector<std::vector<Influence>> influential_rows(const Model& model, const Table& table,
                                                     std::size_t count, const Context& context) {
  const KernelSvm* svm = model.kernel_svm();
  if (svm == nullptr)
    fail<ParameterError>("only a kernel SVM keeps training rows; train the model svm");
  if (svm->has_landmarks)
    fail<ParameterError>(
        "a model with landmarks keeps no support vectors; train without n_landmarks");
  if (model.training_rows() == 0)
    fail<ParameterError>(
        "a LIBSVM file does not say which training rows it keeps; train the model here");
  refuse_precomputed(model);
  const Matrix rows =
      prepared_rows(model, InputRows(table, model.schema(), {.cancel = context.cancel}), context);
  const auto classes =
      model.predict_rows(table, {}, {.threads = context.threads, .cancel = context.cancel}).classes;
  const auto contrasts = model.contrasts();
  const Expansion expansion = expand(*svm);
  std::vector<std::size_t> class_ends(svm->support_counts.size());
  std::partial_sum(svm->support_counts.begin(), svm->support_counts.end(), class_ends.begin());

  std::vector<std::vector<Influence>> lists(rows.rows());
  const auto weigh = [&](std::size_t row) {
    context.throw_if_cancelled();
    std::vector<double> own(rows.columns());
    std::vector<double> other(own.size());
    rows.read_row(row, own);
    std::vector<double> weights(svm->support.size());
    for (const auto& term : expansion.terms)
      weights[term.vector] +=
          term.weight * (contrasts.empty() ? 1 : contrasts[term.function].side(classes[row]));
    for (std::size_t vector = 0; vector < weights.size(); ++vector) {
      if (weights[vector] == 0) continue;
      svm->support_vectors.read_row(vector, other);
      weights[vector] *= kernel_value(svm->kernel, own, other);
    }
    auto order = first_rows(weights.size());
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t vector) { return std::abs(weights[vector]); });
    for (const std::size_t vector : std::span(order).first(std::min(count, order.size()))) {
      const auto label = std::ranges::upper_bound(class_ends, vector) - class_ends.begin();
      if (weights[vector] != 0)
        lists[row].push_back({svm->support[vector], contrasts.empty() ? "" : model.labels()[label],
                              weights[vector]});
    }
  };
  with_threads(context, [&] { parallel_for(rows.rows(), weigh); });
  return lists;
}

}  // namespace hingewood
