#include "data/targets.hpp"
#include "support/files.hpp"

namespace hingewood::data {
namespace {

using testing::HasSubstr;

const Texts labels = {"-1", "+1", "2"};
const std::vector<std::int32_t> classes = {0, 0, 1, 2};

TEST(ClassWeights, BalancedCountsWeightsAndSkipsAnEmptyClass) {
  EXPECT_EQ(class_weight_factors({.balanced = true}, {labels, classes, Numbers{1, 5, 2, 0}}),
            (Numbers{8.0 / 12, 2, 1}));
}

TEST(ClassWeights, LabelsMatchByValue) {
  const Targets targets = {labels, classes, {}};
  EXPECT_EQ(class_weight_factors({.by_label = {{"1", 3}}}, targets), (Numbers{1, 3, 1}));
  EXPECT_THAT(error_of([&] { return class_weight_factors({.by_label = {{"7", 3}}}, targets); }),
              HasSubstr("'7', which is not a class"));
}

}  // namespace
}  // namespace hingewood::data
