#include <bit>
#include <functional>

#include "support/sample_rows.hpp"

namespace hingewood {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

/// The outputs when the columns whose bits are set are known.
using Game = std::function<Numbers(unsigned known)>;

/// Shapley's formula, columns x outputs.
Numbers by_enumeration(unsigned columns, const Game& game) {
  std::vector<Numbers> worth(std::size_t{1} << columns);
  for (unsigned known = 0; known < worth.size(); ++known) worth[known] = game(known);
  const std::size_t count = worth[0].size();
  Numbers values(columns * count);
  for (unsigned column = 0; column < columns; ++column) {
    for (unsigned known = 0; known < worth.size(); ++known) {
      const unsigned joined = known | (1U << column);
      if (joined == known) continue;
      const int size = std::popcount(known);
      const double weight =
          std::tgamma(size + 1) * std::tgamma(columns - size) / std::tgamma(columns + 1);
      for (std::size_t output = 0; output < count; ++output)
        values[(column * count) + output] +=
            weight * (worth[joined][output] - worth[known][output]);
    }
  }
  return values;
}

/// The mean over background rows that supply the unknown columns.
Game background_game(const Model& model, const Numbers& row, const SampleRows& background,
                     Decisions decisions) {
  return [=](unsigned known) {
    Numbers cells = background.cells;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      if (((known >> (cell % row.size())) & 1U) != 0) cells[cell] = row[cell % row.size()];
    }
    const Numbers all = outputs(model, background.table(cells), decisions);
    Numbers means(all.size() / background.rows());
    for (std::size_t cell = 0; cell < all.size(); ++cell)
      means[cell % means.size()] += all[cell] / static_cast<double>(background.rows());
    return means;
  };
}

/// The mean over trees in which an unknown column sends a row both ways, by the training weight.
Game path_game(const Model& model, const Numbers& row) {
  return [=](unsigned known) {
    Numbers sums(std::max<std::size_t>(model.labels().size(), 1));
    for (const Tree& tree : model.trees()) {
      const NodeStatistics statistics = node_statistics(tree);
      const std::function<void(std::size_t, double)> walk = [&](std::size_t index, double share) {
        const TreeNode& node = tree.nodes[index];
        if (node.is_leaf) {
          for (std::size_t output = 0; output < sums.size(); ++output)
            sums[output] += share * statistics.values[(index * sums.size()) + output];
        } else if (((known >> node.column) & 1U) != 0) {
          walk(row[node.column] <= node.threshold ? index + 1 : node.link, share);
        } else {
          for (const std::size_t child : {index + 1, std::size_t{node.link}})
            walk(child, share * statistics.weights[child] / statistics.weights[index]);
        }
      };
      walk(0, 1 / static_cast<double>(model.trees().size()));
    }
    return sums;
  };
}

/// The base plus the values, rows x outputs.
Numbers totals_of(const Explanation& explanation) {
  const std::size_t count = explanation.output_names.size();
  const std::size_t per_row = count * explanation.feature_names.size();
  Numbers totals;
  for (std::size_t cell = 0; cell < explanation.values.size(); ++cell) {
    if (cell % per_row == 0)
      totals.insert(totals.end(), explanation.base_values.begin(), explanation.base_values.end());
    totals[(cell / per_row * count) + (cell % count)] += explanation.values[cell];
  }
  return totals;
}

TEST(ShapleyValues, OfSvmsAreThoseOfEverySubset) {
  const SampleRows rows(90, 4);
  const SampleRows background(5, 4, 2);
  const Table others = background.table();
  SvmParams landmarks = precise_svm();
  landmarks.n_landmarks = 12;
  for (const Params& params :
       std::vector<Params>{LinearParams(), precise_svm(Kernel::linear), precise_svm(),
                           precise_svm(Kernel::poly), landmarks}) {
    for (const int classes : {0, 2, 3}) {
      const Model model = rows.fit(params, classes);
      for (const Decisions decisions : {Decisions::per_class, Decisions::pairwise}) {
        if (decisions == Decisions::pairwise && model_name(params) == "linear") continue;
        const Explanation found = explain(model, rows.table(rows.row(7)), {&others, decisions});
        const Game game = background_game(model, rows.row(7), background, decisions);
        SCOPED_TRACE(found.method + ", classes: " + std::to_string(classes));
        EXPECT_THAT(found.values, Pointwise(DoubleNear(1e-5), by_enumeration(4, game)));
        EXPECT_THAT(found.base_values, Pointwise(DoubleNear(1e-5), game(0)));
        EXPECT_TRUE(found.errors.empty());
      }
    }
  }
}

TEST(ShapleyValues, OfTreesAreThoseOfEverySubset) {
  const SampleRows rows(150, 4);
  for (const Params& params : std::vector<Params>{small_tree(), small_forest()}) {
    for (const int classes : {0, 3}) {
      const Model model = rows.fit(params, classes);
      for (std::size_t row = 0; row < 4; ++row) {
        const Explanation found = explain(model, rows.table(rows.row(row)));
        const Game game = path_game(model, rows.row(row));
        EXPECT_THAT(found.values, Pointwise(DoubleNear(1e-10), by_enumeration(4, game)));
        EXPECT_THAT(found.base_values, Pointwise(DoubleNear(1e-10), game(0)));
      }
    }
  }
}

TEST(ShapleyValues, AddUpWithCategoriesAndMissingValues) {
  const SampleRows rows(90);
  std::string text = "kind,a,b,y\n";
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const Numbers own = rows.row(row);
    text += Texts{"red", "green", "blue", ""}[row % 4] + "," + std::to_string(own[0]) + "," +
            (row % 7 == 0 ? "" : std::to_string(own[1])) + "," +
            (row % 4 == 1 ? "p" : (rows.values[row] > 0 ? "q" : "r")) + "\n";
  }
  const Table table = table_of(text);
  const Table shown = table.take(std::vector<std::size_t>{0, 1, 2, 3, 7});
  for (const Params& params : every_kind()) {
    const Model model = train(table, "y", params);
    const Explanation found = explain(model, shown);
    EXPECT_EQ(found.feature_names, (Texts{"kind", "a", "b"}));
    EXPECT_THAT(totals_of(found), Pointwise(DoubleNear(1e-6), outputs(model, shown)));
  }
}

TEST(ShapleyValues, EstimatesAddUpAndLieWithinTheirErrors) {
  const SampleRows rows(60, 11);
  const SampleRows background(2, 11, 2);
  const Table others = background.table();
  const Table row = rows.table(rows.row(0));
  const Model model = rows.fit(precise_svm(Kernel::poly), 0);
  const Explanation found = explain(model, row, {&others});
  EXPECT_THAT(found.method, HasSubstr("estimated from 256 orders"));
  EXPECT_THAT(totals_of(found), Pointwise(DoubleNear(1e-6), outputs(model, row)));
  const Numbers exact =
      by_enumeration(11, background_game(model, rows.row(0), background, Decisions::per_class));
  ASSERT_EQ(found.errors.size(), exact.size());
  for (std::size_t column = 0; column < exact.size(); ++column)
    EXPECT_NEAR(found.values[column], exact[column], (5 * found.errors[column]) + 1e-9);
}

TEST(ShapleyValues, OfWideSparseRowsHaveEntriesOnlyForTheirCells) {
  // y = 8 where both cells are filled, 2 where only the first is, and else 0.
  const Table table(
      Matrix::sparse(Numbers{1, 1, 1, 1, 1}, {5, 1500, 5, 1500, 9}, {0, 2, 3, 4, 4, 5}, 2000));
  const Model model = train_regressor(table, Numbers{8, 2, 0, 0, 0}, TreeParams{.ccp_alpha = 0});
  const Explanation found = explain(model, table);
  EXPECT_EQ(found.row_starts, (std::vector<std::size_t>{0, 2, 3, 3, 3, 3}));
  EXPECT_EQ(found.columns, (std::vector<std::size_t>{5, 1500, 5}));
  EXPECT_THAT(found.values, Pointwise(DoubleNear(1e-12), Numbers{5, 3, 2}));
  EXPECT_EQ(found.base_values, Numbers{0});
  EXPECT_EQ(found.column_of(found.first_entry(1)), 5U);
}

TEST(ShapleyValues, RefusalsNameTheOption) {
  const SampleRows rows(40);
  const Table table = rows.table();
  const auto refusal = [&](const Params& params, const ExplainOptions& options) {
    return refusal_of([&] { return explain(rows.fit(params, 2), table, options); });
  };
  EXPECT_THAT(refusal(small_tree(), {&table}), HasSubstr("background does not apply to trees"));
  for (const Params& params : std::vector<Params>{LinearParams(), small_forest()})
    EXPECT_THAT(refusal(params, {.decisions = Decisions::pairwise}), HasSubstr("pairwise applies"));
  EXPECT_THAT(refusal(SvmParams{.background_rows = 0}, {}), HasSubstr("background_rows above 0"));
  EXPECT_THAT(refusal(SvmParams(), {.samples = 0}), HasSubstr("samples above 0"));

  const Table kernel(Matrix::dense(Numbers{1, 0, 0, 1}, 2, 2));
  const Model model =
      train_regressor(kernel, Numbers{0, 1}, SvmParams{.kernel = Kernel::precomputed});
  EXPECT_THAT(refusal_of([&] { return explain(model, kernel); }), HasSubstr("precomputed"));
  EXPECT_THAT(refusal_of([&] { return influential_rows(model, kernel); }),
              HasSubstr("precomputed"));
}

}  // namespace
}  // namespace hingewood
