#include "hingewood/tree_model.hpp"

#include <zlib.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "hingewood/information.hpp"
#include "support/files.hpp"

namespace hingewood::model {
namespace {

using testing::HasSubstr;

/// The label is "yes" for the colours b and d, and for every size above 8.
Table toys() {
  std::vector<std::string> colours(48);
  std::vector<std::string> labels(48);
  std::vector<double> sizes(48);
  for (std::size_t row = 0; row < 48; ++row) {
    const std::size_t size = row / 4;
    colours[row] = std::string(1, "abcd"[row % 4]);
    sizes[row] = static_cast<double>(size);
    labels[row] = row % 2 == 1 || size > 8 ? "yes" : "no";
  }
  return Table({Column::text("colour", colours), Column::numeric("size", sizes),
                Column::text("label", labels)});
}

TEST(TreeModel, RulesNameColumnsAndCategories) {
  const Model model = train(toys(), "label", TreeParams{.ccp_alpha = 0});
  const std::string text = rules(Model::from_bytes(model.to_bytes()));
  EXPECT_THAT(text, HasSubstr("colour in {b, d} -> yes (24 rows; yes: 1)"));
  EXPECT_THAT(text, HasSubstr("|   size <= 8.5 -> no (18 rows; no: 1) *\n"));
  EXPECT_THROW(rules(train(toys(), "label")), ParameterError);
  EXPECT_THROW(tree_sample(model, 0), ParameterError);
}

TEST(TreeModel, OutOfBagFollowsBootstrap) {
  const Model forest = train(toys(), "label", ForestParams{});
  EXPECT_GT(out_of_bag_results(forest).score.value_or(0), 0.9);
  EXPECT_THROW(rules(forest), ParameterError);
  EXPECT_THROW(single_tree(forest, 100), ParameterError);
  EXPECT_FALSE(out_of_bag_results(train(toys(), "label", ForestParams{.bootstrap = false})).score);
  EXPECT_THROW(train(toys(), "label", ForestParams{.bootstrap = false, .oob_score = true}),
               ParameterError);
  EXPECT_THROW(validate(ForestParams{.balance_each_sample = true}), ParameterError);
}

TEST(TreeModel, OneTreeLearnsSeveralTargets) {
  const Table table = toys();
  const Model model = Model::from_bytes(
      train(table, "label", TreeParams{.ccp_alpha = 0}, {.more_targets = {"colour"}}).to_bytes());
  ASSERT_EQ(model.targets().size(), 2);
  EXPECT_THAT(model.labels(), testing::ElementsAre("no", "yes", "a", "b", "c", "d"));
  // Size tells nothing of the colour, so that tie goes to the first.
  const auto classes = model.predict_rows(table).classes;
  ASSERT_EQ(classes.size(), 2 * table.rows());
  EXPECT_THAT(std::span(classes).last(2), testing::ElementsAre(1, 2));
  EXPECT_EQ(model.for_target("colour").predict_rows(table).classes, std::vector(48, 0));
  EXPECT_THROW(static_cast<void>(model.for_target("size")), ParameterError);
}

TEST(TreeModel, AnIsolationForestScoresByPathLength) {
  // Every cut parts the last row from the nine equal ones.
  const Table table({Column::numeric("size", {1, 1, 1, 1, 1, 1, 1, 1, 1, 50})});
  const Model model =
      train(table, "", ForestParams{.bootstrap = false, .contamination = std::nullopt},
            {.task = Task::outliers});
  const double usual = (2 * (std::log(9) + std::numbers::egamma)) - 1.8;
  const auto made = model.predict_rows(table, {Decisions::per_class});
  EXPECT_NEAR(made.decisions.back(), 0.5 - std::exp2(-1 / usual), 1e-12);
  EXPECT_THAT(made.classes, testing::ElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 1, 0));
  EXPECT_EQ(isolation_of(model).value_or(Isolation()).sample_size, 10);
}

TEST(TreeModel, AChangedFileWithASoundChecksumIsRefusedOrUsable) {
  const Table table = toys();
  const std::string sound =
      train(table, "label", ForestParams{.n_estimators = 2, .oob_importances = true}).to_bytes();
  std::size_t refused = 0;
  for (std::size_t place = sound.find("TRGT"); place + 4 < sound.size(); ++place) {
    for (const int mask : {0x01, 0x04, 0x80}) {
      std::string bytes = sound;
      bytes[place] = static_cast<char>(bytes[place] ^ mask);
      const auto checksum = static_cast<std::uint32_t>(
          crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size() - 4));
      std::memcpy(&bytes[bytes.size() - 4], &checksum, 4);
      try {
        const Model model = Model::from_bytes(bytes);
        EXPECT_EQ(model.predict(table, {.threads = 1}).size(), table.rows());
        EXPECT_FALSE(rules(single_tree(model, 1)).empty());
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(Information, ACoinAndAColumn) {
  EXPECT_EQ(entropy(Column::numeric("coin", {0, 1})), 1);
  EXPECT_NEAR(entropy(Column::numeric("coin", {1, 1, 1, 1, 1, 1, 1, 0, 0, 0})), 0.881291, 1e-6);
  // Half of the rows are pure, and a quarter of the others say yes.
  const Table table = toys();
  EXPECT_NEAR(conditional_entropy(table.column("colour"), table.column("label")), 0.811278 / 2,
              1e-6);
  const Inspection found = inspect(table, "label");
  EXPECT_EQ(found.columns[0].information_gain,
            information_gain(table.column("colour"), table.column("label")));
  EXPECT_EQ(found.columns[1].threshold, 8.5);
}

}  // namespace
}  // namespace hingewood::model
