#include "support/sample_rows.hpp"

namespace hingewood {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAreArray;

/// The effects count as one, since their number depends on the columns.
Texts figure_names(const Report& page) {
  Texts names;
  for (const Figure& figure : page.figures) {
    if (figure.name == "effect_1" || !figure.name.starts_with("effect_"))
      names.push_back(figure.name);
  }
  return names;
}

Report report_on(const Params& params, int classes, ReportOptions options = {}) {
  const SampleRows others(120, 3, 2);
  options.truth = others.target(classes);
  return report(SampleRows(120).fit(params, classes), others.table(), options);
}

TEST(ReportFigures, AreThoseThatTheDocsListForEachKind) {
  const std::vector<std::pair<Params, Texts>> kinds = {{SvmParams(), {"c_and_gamma"}},
                                                       {SvmParams{.kernel = Kernel::poly}, {}},
                                                       {LinearParams(), {}},
                                                       {small_tree(), {"tree"}},
                                                       {small_forest(), {"tree", "out_of_bag"}}};
  for (const auto& [params, own] : kinds) {
    for (const int classes : {0, 3}) {
      Texts names = own;
      names.insert(names.end(), {"importance", "effect_1", "boundary", "waterfall"});
      names.insert(names.end(), {"worst_1", "worst_2", "worst_3"});
      if (classes > 0)
        names.insert(names.end(), {"classes", "confusion", "roc", "precision_recall"});
      if (classes > 0 && std::ranges::count(own, "out_of_bag") > 0) names.emplace_back("votes");
      if (classes == 0) names.insert(names.end(), {"predictions", "residuals"});
      if (classes == 0 && std::ranges::count(own, "tree") == 0) names.emplace_back("tube");
      EXPECT_THAT(figure_names(report_on(params, classes)), UnorderedElementsAreArray(names))
          << model_name(params);
    }
  }
}

TEST(ReportFigures, OfAnOutlierDetectorNeedNoLabels) {
  const Table table = SampleRows(120).table();
  const Report page = report(train_outlier_detector(table), table);
  EXPECT_EQ(page.title, "Kernel SVM for outliers");
  EXPECT_EQ(figure_names(page), (Texts{"worst_1", "worst_2", "worst_3", "decisions", "importance",
                                       "effect_1", "boundary", "waterfall"}));
}

TEST(ReportFigures, OfAPrecomputedKernelHaveNoColumns) {
  const Table kernel(Matrix::dense(Numbers{1, 0, 0, 0, 1, 0, 0, 0, 1}, 3, 3));
  const Numbers values = {0, 1, 3};
  const Model model = train_regressor(kernel, values, SvmParams{.kernel = Kernel::precomputed});
  EXPECT_EQ(figure_names(report(model, kernel, {.truth = Column::numeric("", values)})),
            (Texts{"predictions", "residuals"}));
  EXPECT_THAT(refusal_of([&] { return report(model, kernel, {.columns = {"x[0]", "x[1]"}}); }),
              HasSubstr("columns do not apply to a precomputed kernel"));
}

TEST(ReportPage, StatesTheAccuracyAndTheMainColumn) {
  const SampleRows rows(100, 3, 2);
  const Model model = SampleRows(120).fit(small_tree(), 2);
  const Texts predicted = model.predict(rows.table());
  const Texts truth = texts_of(rows.target(2));
  int right = 0;
  for (std::size_t row = 0; row < truth.size(); ++row)
    right += predicted[row] == truth[row] ? 1 : 0;
  const Report page = report(model, rows.table(), {.truth = rows.target(2)});
  EXPECT_THAT(page.summary,
              Contains(StartsWith("On 100 rows its accuracy is " + std::to_string(right))));
  EXPECT_THAT(page.summary, Contains(StartsWith("It relies most on a")));
  EXPECT_THAT(page.warnings, testing::IsEmpty());
}

TEST(ReportPage, WarnsOfTrainingRowsAndIsTheSameOnAnyThreads) {
  const SampleRows rows(120);
  for (const Params& params : every_kind()) {
    const Model model = rows.fit(params, 2);
    const ReportOptions options = {.truth = rows.target(2)};
    const Report page = report(model, rows.table(), options, {.threads = 1});
    EXPECT_THAT(page.warnings, Contains(HasSubstr("scored on training rows")));
    EXPECT_TRUE(page.html() == report(model, rows.table(), options, {.threads = 3}).html());
  }
}

TEST(ReportPage, EscapesNamesCategoriesAndLabels) {
  const SampleRows rows(90);
  Texts categories;
  Texts labels;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    categories.emplace_back(row % 2 == 0 ? "<q>1" : "<q>\"2");
    labels.emplace_back(row % 2 == 0 && rows.values[row] > 0 ? "<q>&yes" : "<q>'no");
  }
  const Table table({Column::numeric("<q>a", rows.values), Column::text("<q>b", categories),
                     Column::text("<q>y", labels)});
  for (const Params& params : every_kind()) {
    const Report page = report(train(table, "<q>y", params), table);
    EXPECT_THAT(page.title, HasSubstr("<q>y"));
    EXPECT_THAT(page.html(), Not(HasSubstr("<q>")));
    for (const char* escaped : {"&#60;q&#62;a", "&#60;q&#62;&#34;2", "&#60;q&#62;&#38;yes"})
      EXPECT_THAT(page.html(), HasSubstr(escaped));
  }
}

TEST(ReportPage, RefusalsNameTheOption) {
  const auto refusal = [](const ReportOptions& options) {
    return refusal_of([&] { return report_on(small_tree(), 2, options); });
  };
  EXPECT_THAT(refusal({.columns = {"a"}}), HasSubstr("two columns, not 1"));
  EXPECT_THAT(refusal({.columns = {"a", "a"}}), HasSubstr("name two that differ"));
  EXPECT_THAT(refusal({.columns = {"a", "z"}}), HasSubstr("no column"));
  EXPECT_THAT(refusal({.row = 120}), HasSubstr("row is 120"));
}

TEST(ReportPage, SavesItselfAndEachFigure) {
  const Report page = report_on(small_tree(), 2);
  const Scratch folder;
  page.save(folder / "page.html");
  page.save_figures(folder / "figures");
  EXPECT_TRUE(file_content(folder / "page.html") == page.html());
  for (const Figure& figure : page.figures)
    EXPECT_EQ(file_content(folder / "figures" / (figure.name + ".svg")), figure.svg);
}

}  // namespace
}  // namespace hingewood
