#include "hingewood/explain.hpp"

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/counterfactual.hpp"
#include "hingewood/detail/figures.hpp"
#include "hingewood/detail/render.hpp"
#include "hingewood/drift.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

nb::tuple shapley_values(const Model& model, const Table& table, const Table* background,
                         bool pairwise, Job& job) {
  Explanation found = job.run([&](const Context& context) {
    return explain(model, table,
                   {background, pairwise ? Decisions::pairwise : Decisions::per_class}, context);
  });
  return nb::make_tuple(to_array(std::move(found.values)), to_array(std::move(found.errors)),
                        to_array(std::move(found.base_values)), to_list(found.feature_names),
                        to_list(found.output_names), found.method,
                        to_array(std::move(found.columns)), to_array(std::move(found.row_starts)));
}

nb::list sentences(const Model& model, const Table& table, Job& job) {
  return to_list(job.call(path_sentences, model, table));
}

nb::list influences(const Model& model, const Table& table, std::size_t count, Job& job) {
  nb::list lists;
  for (const auto& list : job.call(influential_rows, model, table, count)) {
    nb::list own;
    for (const Influence& each : list) own.append(nb::make_tuple(each.row, each.weight));
    lists.append(own);
  }
  return lists;
}

nb::list importances(const Model& model, const Table& table, const Column* truth,
                     std::size_t repeats, std::uint64_t seed, std::optional<std::string> metric,
                     const InputVector<double>& weights, Job& job) {
  ImportanceOptions options = {"", repeats, seed, truth};
  if (metric) options.metric = parse_metric(*metric);
  options.scoring.weights.values = to_vector(weights);
  nb::list list;
  for (const Importance& each : job.call(permutation_importance, model, table, options)) {
    list.append(nb::make_tuple(to_str(each.name), each.mean, each.spread,
                               render::importance_title(each.metric)));
  }
  return list;
}

nb::tuple effect(const Model& model, const Table& table, const std::string& column,
                 std::size_t points, const InputVector<double>& weights, Job& job) {
  const Weights given = {.values = to_vector(weights)};
  const std::size_t place = find_column(model.schema(), column);
  Effect found = job.run([&](const Context& context) {
    return partial_dependence(model, table, place, points, given, context);
  });
  const nb::tuple figure = to_tuple(effect_figure(model, place, found));
  return nb::make_tuple(
      to_list(found.points), to_array(std::move(found.numbers)),
      to_array(std::move(found.values), {found.points.size(), found.output_names.size()}),
      to_list(found.output_names), figure);
}

nb::tuple least_change(const Model& model, const Table& row, std::string to,
                       std::vector<std::string> fixed, Job& job) {
  const Counterfactual found =
      job.call(counterfactual, model, row, CounterfactualOptions{std::move(to), std::move(fixed)});
  const std::vector<Feature>& features = model.schema().features;
  nb::list changes;
  for (const Change& change : found.changes) {
    const bool is_named =
        !features.empty() && (features[change.column].kind == ColumnKind::categorical ||
                              !features[change.column].notation.levels.empty());
    changes.append(nb::make_tuple(change.column, to_str(change.name), to_str(change.to),
                                  is_named ? std::nullopt : std::optional(change.value)));
  }
  return nb::make_tuple(changes, to_str(found.to), found.is_exact, found.method);
}

nb::tuple column_drifts(const Model& model, const Table& table, Job& job) {
  const Drift found = job.call(drift, model, table);
  nb::list columns;
  for (const ColumnDrift& each : found.columns) {
    columns.append(nb::make_tuple(to_str(each.name), each.moved, each.psi, to_str(each.values),
                                  each.training_share, each.share));
  }
  return nb::make_tuple(found.rows, columns);
}

}  // namespace

void bind_explain(nb::module_& module) {
  module.def("shapley_values", &shapley_values, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  module.def("path_sentences", &sentences);
  module.def("influential_rows", &influences);
  module.def("permutation_importance", &importances, nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("partial_dependence", &effect);
  module.def("output_titles", [](const Model& model, bool pairwise) {
    return to_list(output_titles(model, pairwise ? Decisions::pairwise : Decisions::per_class));
  });
  module.def("model_cells", [](const Model& model, const Table& table, Job& job) {
    // The explanation has given any warnings.
    auto cells =
        job.run([&](const Context& context) { return model_cells(model, table, context.quiet()); });
    return to_array(std::move(cells), {table.rows(), model.schema().width});
  });
  module.def("cell_texts",
             [](const Model& model, std::size_t column, const InputVector<double>& cells) {
               nb::list texts;
               for (const double cell : to_span(cells))
                 texts.append(to_str(cell_text(model.schema(), column, cell)));
               return texts;
             });
  module.def("worded_columns", [](const Model& model) {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < model.schema().features.size(); ++column) {
      const Feature& own = model.schema().features[column];
      if (own.kind == ColumnKind::categorical || own.notation.meaning != Meaning::number ||
          !own.notation.levels.empty())
        columns.push_back(column);
    }
    return columns;
  });
  module.def("word_effects", [](const Model& model, const Table& table, Job& job) {
    nb::list rows;
    for (const auto& effects :
         job.run([&](const Context& context) { return word_effects(model, table, 10, context); })) {
      nb::list own;
      for (const auto& [column, word, values] : effects)
        own.append(
            nb::make_tuple(to_str(column_name(model.schema(), column)), to_str(word), values));
      rows.append(own);
    }
    return rows;
  });
  module.def("counterfactual", &least_change);
  module.def("drift", &column_drifts);
  module.def("column_name", [](const Model& model, std::size_t column) {
    return to_str(column_name(model.schema(), column));
  });
}

}  // namespace hingewood::python
