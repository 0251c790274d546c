#pragma once

#include <gtest/gtest.h>

#include "simd/targets.hpp"

// After the choice of targets.
#include <hwy/targets.h>

namespace hingewood {

/// Runs each test once for every instruction set that both the build and this CPU have.
class EveryTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

#define HINGEWOOD_TEST_ON_EVERY_TARGET(Suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(Targets, Suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& target) { return hwy::TargetName(target.param); })

}  // namespace hingewood
