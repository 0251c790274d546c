#include "support/sample_rows.hpp"

namespace hingewood {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

/// The rows as a LIBSVM file gives them.
Table as_libsvm(const SampleRows& rows) {
  std::string text;
  for (std::size_t cell = 0; cell < rows.cells.size(); ++cell) {
    const std::size_t column = cell % rows.width;
    text += (column == 0 ? "0 " : " ") + std::to_string(column + 1) + ":" +
            to_text(rows.cells[cell]) + (column + 1 == rows.width ? "\n" : "");
  }
  return table_of(text);
}

TEST(LibsvmExport, ReadsBackAsTheSameModel) {
  const SampleRows rows(80);
  const SampleRows others(40, 3, 2);
  const Table numbered = as_libsvm(others);
  std::vector<Params> kinds = {LinearParams{.scale = Scaling::standard},
                               SvmParams{.scale = Scaling::none, .n_landmarks = 10}};
  for (const Kernel kernel : {Kernel::linear, Kernel::poly, Kernel::rbf, Kernel::sigmoid})
    kinds.emplace_back(SvmParams{.kernel = kernel, .coef0 = 0.5, .scale = Scaling::none});
  for (const Params& params : kinds) {
    for (const int classes : {0, 2, 3}) {
      const Model model = rows.fit(params, classes);
      const Model copy = Model::from_bytes(export_model(model, ExportFormat::libsvm));
      if (classes > 0) {
        EXPECT_EQ(copy.predict(numbered), model.predict(others.table()));
      } else {
        EXPECT_THAT(outputs(copy, numbered),
                    Pointwise(DoubleNear(1e-4), outputs(model, others.table())));
      }
    }
  }
}

TEST(LibsvmExport, WarnsOfTheIndicesOfNamedColumns) {
  Texts warnings;
  export_model(SampleRows(40).fit(LinearParams(), 2), ExportFormat::libsvm, {},
               collecting(warnings));
  EXPECT_THAT(warnings, Contains(HasSubstr("a LIBSVM file has no names")));
}

TEST(ExportFormats, RefuseWhatTheyCannotHoldByName) {
  const SampleRows rows(60);
  const auto refusal = [&](const Params& params, std::string_view format,
                           const ExportOptions& options = {}) {
    return refusal_of(
        [&] { return export_model(rows.fit(params, 3), parse_export_format(format), options); });
  };
  EXPECT_THAT(refusal(SvmParams(), "dot"), HasSubstr("dot draws one tree; for an SVM"));
  EXPECT_THAT(refusal(LinearParams(), "dot"), HasSubstr("dot draws one tree; for an SVM"));
  EXPECT_THAT(refusal(small_forest(), "dot"), HasSubstr("choose one of the forest's"));
  EXPECT_THAT(refusal(SvmParams(), "sql"), HasSubstr("this kernel is not linear"));
  EXPECT_THAT(refusal(SvmParams{.kernel = Kernel::linear, .break_ties = true}, "sql"),
              HasSubstr("break_ties"));
  EXPECT_THAT(refusal(small_tree(), "libsvm"), HasSubstr("not a tree"));
  EXPECT_THAT(refusal(small_forest(), "libsvm"), HasSubstr("not a forest"));
  EXPECT_THAT(refusal(SvmParams{.scale = Scaling::standard}, "libsvm"),
              HasSubstr("scales its columns"));
  EXPECT_THAT(refusal(small_tree(), "onnx"), HasSubstr("from Python"));
  EXPECT_THAT(refusal(small_tree(), "json", {.name = "x"}), HasSubstr("name applies"));
  EXPECT_THAT(refusal(small_tree(), "c", {.name = "1x"}), HasSubstr("an ASCII letter"));
  EXPECT_THAT(refusal(small_tree(), "c", {.tree = 0}), HasSubstr("tree applies to a forest"));
}

TEST(ExportFormats, TakeOneTreeOfAForest) {
  const Model forest = SampleRows(60).fit(small_forest(), 2);
  for (const ExportFormat format : {ExportFormat::dot, ExportFormat::sql, ExportFormat::c})
    EXPECT_EQ(export_model(forest, format, {.tree = 3}),
              export_model(single_tree(forest, 3), format));
}

TEST(ExportFormats, TheHeaderSaysWhetherNumbersMayBeMissing) {
  const SampleRows rows(40);
  const auto header = [&](const Params& params) {
    return export_model(rows.fit(params, 2), ExportFormat::c);
  };
  EXPECT_THAT(header(LinearParams{.impute = false}), HasSubstr("infinite or missing"));
  for (const Params& params : every_kind())
    EXPECT_THAT(header(params), Not(HasSubstr("infinite or missing")));
}

TEST(ExportFormats, QuoteNamesAndLabels) {
  const Table table({Column::numeric("a\"b", {1, 2, 3, 4}),
                     Column::text("y", Texts{"it's", "it's", "\"?\\", "\"?\\"})});
  const Model model = train(table, "y", small_tree(), {.use_all = true});
  EXPECT_THAT(export_model(model, ExportFormat::sql), HasSubstr(R"("a""b")"));
  EXPECT_THAT(export_model(model, ExportFormat::sql), HasSubstr("'it''s'"));
  EXPECT_THAT(export_model(model, ExportFormat::c), HasSubstr(R"("\"\?\\")"));
  EXPECT_THAT(export_model(model, ExportFormat::dot), HasSubstr(R"(a\"b <= 2.5)"));
}

}  // namespace
}  // namespace hingewood
