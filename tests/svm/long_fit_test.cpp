#include "svm/long_fit.hpp"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace hingewood::svm {
namespace {

using Moments = std::vector<std::pair<double, double>>;
using Times = std::vector<double>;

/// When the advice comes, in a fit that reports these seconds and fractions.
Times advice_times(const Moments& moments, std::size_t rows = 20'000, const SvmParams& params = {},
                   Task task = Task::classify, bool suits_landmarks = false) {
  double now = 0;
  Times times;
  std::size_t reports = 0;
  Context context;
  context.on_progress = [&](double) { ++reports; };
  context.on_warning = [&](std::string_view message, WarningKind kind) {
    EXPECT_EQ(kind, WarningKind::advice);
    EXPECT_NE(message.find(suits_landmarks ? "--n-landmarks 1000" : "--cell-size auto"),
              std::string_view::npos);
    times.push_back(now);
  };
  const Context watched = watch_for_long_fit(
      params, task, {rows, 50, 2}, [&] { return suits_landmarks; }, context, [&] { return now; });
  for (const auto& [seconds, fraction] : moments) {
    now = seconds;
    watched.on_progress(fraction);
  }
  EXPECT_EQ(reports, moments.size());
  return times;
}

TEST(LongFit, AdvisesOnceWhenProgressLags) {
  EXPECT_EQ(advice_times({{5, 0}, {31, 0.05}, {60, 0.06}}), Times{31});
  EXPECT_EQ(advice_times({{31, 0.3}, {100, 0.3}, {140, 0.3}, {200, 0.3}}), Times{140});
}

TEST(LongFit, IsSilentIfTheEndIsNear) {
  EXPECT_EQ(advice_times({{5, 0}, {31, 0.2}, {100, 0.6}, {400, 0.9}, {401, 1}}), Times{});
}

TEST(LongFit, AdvisesAtTheStartIfTheSizeIsEnough) {
  EXPECT_EQ(advice_times({{1, 0}, {60, 0}}, 1'000'000), Times{0});
  EXPECT_EQ(advice_times({{1, 0}}, 1'000'000, {}, Task::regress, true), Times{0});
}

TEST(LongFit, IsSilentWhereCellsWouldNotHelp) {
  const Moments stalled = {{1000, 0}};
  const std::vector<SvmParams> all = {{.kernel = Kernel::linear},
                                      {.kernel = Kernel::precomputed},
                                      {.nu = 0.5},
                                      {.max_iter = 100},
                                      {.time_limit = 60},
                                      {.n_landmarks = 100},
                                      {.cell_size = 10'000'000}};
  for (const SvmParams& params : all) EXPECT_EQ(advice_times(stalled, 1'000'000, params), Times{});
  EXPECT_EQ(advice_times(stalled, 1'000'000, {}, Task::outliers), Times{});
  EXPECT_EQ(advice_times(stalled, 2000), Times{});
}

}  // namespace
}  // namespace hingewood::svm
