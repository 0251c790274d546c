#include <zlib.h>

#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/checks.hpp"
#include "hingewood/counterfactual.hpp"
#include "hingewood/drift.hpp"
#include "hingewood/equation.hpp"
#include "hingewood/explain.hpp"
#include "hingewood/export.hpp"
#include "hingewood/model.hpp"
#include "hingewood/tree_model.hpp"
#include "hingewood/tuning.hpp"
#include "model/libsvm/libsvm_model.hpp"

namespace hingewood::fuzz {
namespace {

constexpr std::size_t rows = 3;
constexpr std::size_t widest_dense = 1000;

std::string with_fresh_checksum(std::string_view input) {
  std::string bytes(input);
  if (bytes.size() < sizeof(std::uint32_t) || bytes.starts_with(model::libsvm_model_start))
    return bytes;
  const std::size_t length = bytes.size() - sizeof(std::uint32_t);
  const auto sum =
      static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), length));
  std::memcpy(&bytes[length], &sum, sizeof sum);
  return bytes;
}

/// Rows of the shape that the model asks for.
Table rows_for(const Schema& schema, bool with_gaps) {
  if (schema.features.empty()) {
    if (with_gaps || schema.width > widest_dense) {
      const auto last = static_cast<std::int64_t>((schema.width - 1) % (std::size_t{1} << 62));
      return {Matrix::sparse<double>({1, -2}, {0, last}, {0, 1, 1, 2}, schema.width)};
    }
    std::vector<float> cells(rows * schema.width);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) cells[cell] = static_cast<float>(cell);
    return {Matrix::dense(std::move(cells), rows, schema.width)};
  }
  const double gap = with_gaps ? std::numeric_limits<double>::quiet_NaN() : 0;
  std::vector<Column> columns;
  for (const Feature& feature : schema.features) {
    if (feature.kind == ColumnKind::numeric) {
      columns.push_back(Column::numeric(feature.name, {-1, gap, 7.5}, feature.notation));
    } else {
      const std::vector<std::string> cells = {feature.categories.front(), feature.categories.back(),
                                              with_gaps ? "" : "unseen"};
      columns.push_back(Column::text(feature.name, cells));
    }
  }
  return Table(std::move(columns));
}

/// A model that loads may still refuse a request, by name.
template <class Work>
void attempt(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal has no message");
  }
}

void predict(const Model& model, const Table& table) {
  const Context context = {.threads = 1};
  attempt([&] {
    require(model.predict(table, context).size() ==
                rows * std::max<std::size_t>(model.targets().size(), 1),
            "predictions are lacking");
  });
  for (const Decisions decisions : {Decisions::none, Decisions::pairwise, Decisions::per_class}) {
    attempt([&] {
      const Predictions made =
          model.predict_rows(table, {decisions, model.has_probabilities()}, context);
      require(made.decisions.size() == rows * made.decisions_per_row, "decisions are lacking");
      for (const std::int32_t predicted : made.classes) {
        require(static_cast<std::size_t>(predicted) < model.labels().size(), "a class is unknown");
      }
    });
  }
  attempt([&] { return model.predict_rows(table, {.coverage = 0.5}, context); });
  attempt([&] { return model.predict_rows(table, {.quantiles = {0, 0.5, 1}}, context); });
  attempt([&] { return drift(model, table, context); });
  attempt([&] {
    return counterfactual(model, table.take(std::array<std::size_t, 1>{1}), {}, context);
  });
  attempt([&] { return leaf_nodes(model, table, context); });
  attempt([&] { return decision_paths(model, table, context); });
  if (model.schema().width > widest_dense) return;
  attempt([&] { return explain(model, table, {.samples = 2}, context); });
  attempt([&] { return influential_rows(model, table, 2, context); });
}

void print(const Model& model) {
  attempt([&] { return rules(model); });
  attempt([&] { return feature_importances(model); });
  attempt([&] { return model.contrasts(); });
  attempt([&] {
    for (const Equation& equation : linear_equations(model)) {
      for (const Term& term : equation.terms) {
        require(term.column < model.schema().width, "a term has no column");
      }
    }
  });
  if (const Tuning* tuning = tuning_of(model)) {
    require(tuning->best < tuning->trials.size(), "the best trial is unknown");
    require(!verdict_name(tuning->verdict).empty(), "the verdict has no name");
    for (const Trial& trial : tuning->trials) trial_text(*tuning, trial);
  }
}

void export_all(const Model& model) {
  using enum ExportFormat;
  const Context context = {.threads = 1};
  attempt([&] { return export_model(model, sql, {.proba = true}, context); });
  for (const ExportFormat format : {json, dot, sql, c, libsvm}) {
    attempt(
        [&] { require(!export_model(model, format, {}, context).empty(), "an export is empty"); });
    if (model.trees().size() < 2) continue;
    attempt([&] { return export_model(model, format, {.tree = 1}, context); });
  }
}

}  // namespace

bool check_model(std::string_view input) {
  std::optional<Model> model;
  attempt([&] { model = Model::from_bytes(with_fresh_checksum(input)); });
  if (!model) return false;
  for (const bool with_gaps : {false, true}) {
    attempt([&] { predict(*model, rows_for(model->schema(), with_gaps)); });
  }
  print(*model);
  export_all(*model);
  const std::string saved = model->to_bytes();
  require(Model::from_bytes(saved).to_bytes() == saved, "saving again changes the model");
  return true;
}

}  // namespace hingewood::fuzz
