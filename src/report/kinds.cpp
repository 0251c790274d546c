// What the report does for each kind of model.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "explain/prepared.hpp"
#include "report/report_data.hpp"

namespace hingewood::reporting {
namespace {

/// Each column's weight times its standard deviation, as a root mean square over the functions.
std::vector<double> weight_importances(const ReportData& data, const Model& model,
                                       const Matrix& weights) {
  const Schema& schema = data.schema();
  const std::vector<std::size_t> owners = explaining::raw_columns(schema);
  const std::size_t width = owners.size();
  const std::size_t functions = weights.rows();
  const Table table = data.sample_table(data.rows.block() != nullptr ? 2000 : 200);
  const data::InputRows input(table, schema, data.context);
  const Matrix rows = explaining::prepared_rows(model, input, data.context);
  std::vector<double> means(width);
  std::vector<double> squares(width);
  const auto count = static_cast<double>(rows.rows());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    rows.for_each_stored(row, [&](std::size_t column, double value) {
      means[column] += value / count;
      squares[column] += value * value / count;
    });
  }
  std::vector<double> sizes(width);
  for (std::size_t function = 0; function < functions; ++function) {
    weights.for_each_stored(
        function, [&](std::size_t column, double weight) { sizes[column] += weight * weight; });
  }
  std::vector<double> importances(schema.width);
  for (std::size_t part = 0; part < width; ++part) {
    importances[owners[part]] +=
        sizes[part] * std::max(squares[part] - (means[part] * means[part]), 0.0);
  }
  for (double& size : importances) size = std::sqrt(size / static_cast<double>(functions));
  return importances;
}

std::vector<Importance> named(const Schema& schema, std::span<const double> sizes) {
  std::vector<Importance> columns;
  columns.reserve(sizes.size());
  for (std::size_t column = 0; column < sizes.size(); ++column)
    columns.push_back({column, column_name(schema, column), sizes[column], 0});
  return columns;
}

Ranking rank_by_weights(const model::SvmModel& svm, const ReportData& data) {
  Ranking ranking = {named(data.schema(), weight_importances(data, *data.model, svm.weights())),
                     "Weight × standard deviation",
                     "The size of each column's weight, times the column's standard deviation."};
  if (const auto& expansion = data.summary.expansion; expansion && !svm.is_linear()) {
    ranking.method += fmt::format(
        " The weights are the {}' weighted sum, which shows only the linear part of this kernel.",
        expansion->has_landmarks ? "landmarks" : "support vectors");
  }
  return ranking;
}

Ranking rank_by_impurity(const ReportData& data) {
  if (data.task() == Task::outliers) {
    return {named(data.schema(), feature_importances(*data.model)),
            "Share of the path length's variance",
            "Each column's share of the variance in path length that the splits account for.",
            true};
  }
  return {named(data.schema(), feature_importances(*data.model)), "Share of the impurity removed",
          "Each column's share of the impurity that the splits remove.", true};
}

Ranking rank_by_members(const ReportData& data) {
  std::vector<double> sums(data.schema().width);
  for (const auto& [weight, member] : data.model->members()) {
    const std::vector<double> sizes = model::visit_kind(
        member,
        [&](const model::SvmModel& svm) { return weight_importances(data, member, svm.weights()); },
        [&](const model::TreesModel&) { return feature_importances(member); },
        [](const model::BlendModel&) { return std::vector<double>(); });
    const double total = std::reduce(sizes.begin(), sizes.end());
    for (std::size_t column = 0; total > 0 && column < sums.size(); ++column)
      sums[column] += weight * sizes[column] / total;
  }
  return {named(data.schema(), sums), "Share of the members' importance",
          "The weighted mean of each column's share of an SVM's weights, and of the impurity that "
          "trees remove.",
          true};
}

}  // namespace

KindFigures figures_for(const Model& model) {
  return model::visit_kind(
      model,
      [&](const model::KernelModel& kernel) -> KindFigures {
        const Kernel kind = kernel.svm().kernel.kind;
        const Matrix& vectors = kernel.svm().support_vectors;
        const std::size_t cost = (vectors.stored_count() * (vectors.is_sparse() ? 8 : 1)) +
                                 (vectors.rows() * (30 + (4 * model.labels().size())));
        return {.row_cost = static_cast<double>(cost),
                .rank_columns = std::bind_front(rank_by_weights, std::cref(kernel)),
                .has_columns = !kernel.is_precomputed(),
                .counts_votes = kernel.aggregates_votes(Decisions::per_class),
                .samples_orders = kind == Kernel::poly || kind == Kernel::sigmoid,
                .expansion = &kernel.svm()};
      },
      [&](const model::LocalModel& local) -> KindFigures {
        return {.row_cost = 4 * static_cast<double>(local.operations_per_row()),
                .rank_columns = std::bind_front(rank_by_weights, std::cref(local)),
                .counts_votes = local.aggregates_votes(Decisions::per_class),
                .samples_orders = true};
      },
      [](const model::LinearModel& linear) -> KindFigures {
        return {.rank_columns = std::bind_front(rank_by_weights, std::cref(linear))};
      },
      [](const model::TreesModel& trees) -> KindFigures {
        return {.row_cost = 2000 * static_cast<double>(trees.trees().size()),
                .rank_columns = rank_by_impurity,
                .has_steps = true,
                .tree = trees.trees().data()};
      },
      [&](const model::BlendModel&) -> KindFigures {
        KindFigures figures = {.rank_columns = rank_by_members};
        for (const auto& [weight, member] : model.members())
          figures.row_cost += figures_for(member).row_cost;
        return figures;
      });
}

}  // namespace hingewood::reporting
