#include "model/svm/svm_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/order_statistics.hpp"
#include "data/prepare/uneven_scales.hpp"
#include "data/prepare/wild_cells.hpp"
#include "data/rows_per_block.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::model {
namespace {

/// Whether what is `kept` lacks so little that it can only be mistakes: a five-hundredth of the
/// weight or three rows, and under half of any class.
bool lacks_few(const TrainingData& training, std::span<const double> kept) {
  std::vector<double> totals(std::max<std::size_t>(training.targets.labels.size(), 1));
  std::vector<double> lost(totals.size());
  for (std::size_t row = 0; row < kept.size(); ++row) {
    const auto label = static_cast<std::size_t>(
        training.targets.classes.empty() ? 0 : training.targets.classes[row]);
    const double weight = training.targets.weights.empty() ? 1 : training.targets.weights[row];
    totals[label] += weight;
    lost[label] += weight - kept[row];
  }
  const double total = std::reduce(totals.begin(), totals.end());
  return std::reduce(lost.begin(), lost.end()) <=
             std::max(0.002 * total, std::min(3.0, 0.05 * total)) &&
         std::ranges::equal(lost, totals,
                            [](double part, double all) { return part == 0 || part < all / 2; });
}

/// Warns of any, and gives nothing unless their rows are to be left out.
std::vector<double> weights_without_wild_cells(const TrainingData& training, Scaling scale,
                                               const Context& context) {
  const data::InputRows& input = *training.input;
  const data::WildCells wild = data::find_wild_cells(input, training.targets.weights, context);
  if (wild.rows.empty()) return {};
  std::vector<double> kept(input.rows(), 1);
  std::ranges::copy(training.targets.weights, kept.begin());
  for (const std::size_t row : wild.rows) kept[row] = 0;
  const bool leaves_out = scale == Scaling::automatic && lacks_few(training, kept);
  const std::size_t count = wild.rows.size();
  context.warn(
      fmt::format("{}: the value lies far beyond the column's others{}, so {}; correct it, or mark "
                  "it as missing",
                  input.place(wild.rows.front(), wild.first_column),
                  count == 1 ? "" : fmt::format(" ({} rows have such a value)", count),
                  !leaves_out  ? "the others count for nearly nothing"
                  : count == 1 ? "the fit leaves its row out"
                               : "the fit leaves those rows out"));
  return leaves_out ? kept : std::vector<double>();
}

/// From a row's lowest cell to its highest, to a float's precision.
template <class View>
double range_of(const View& view, std::size_t row) {
  // Whole numbers in the order of the floats, since only their extremes are found on whole vectors.
  const auto ordered = [](std::int32_t bits) { return bits ^ ((bits >> 31) & 0x7FFFFFFF); };
  std::int32_t low = std::numeric_limits<std::int32_t>::max();
  std::int32_t high = -low;
  view.for_each_stored(row, [&](std::size_t /*column*/, auto value) {
    const std::int32_t key = ordered(std::bit_cast<std::int32_t>(static_cast<float>(value)));
    low = std::min(low, key);
    high = std::max(high, key);
  });
  const double range =
      double{std::bit_cast<float>(ordered(high))} - std::bit_cast<float>(ordered(low));
  return std::isnan(range) ? std::numeric_limits<double>::infinity() : range;
}

/// Whether no row spans ten times the range of the median row. No cell then decides `gamma`.
bool has_even_rows(const data::InputRows& input) {
  std::vector<double> ranges(input.rows());
  input.visit([&](const auto& view) {
    parallel_blocks(view.rows, data::rows_per_block(view), [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row)
        ranges[row] = simd::vectorised([&] { return range_of(view, row); });
    });
  });
  const double widest = std::ranges::max(ranges);
  return std::isfinite(widest) && widest < 10 * upper_median(ranges);
}

}  // namespace

SvmRows scaled_rows(const TrainingData& training, Scaling scale, bool impute,
                    const Context& context) {
  PathMemory* memory = training.memory;
  if (memory != nullptr && memory->prepared) return *memory->prepared;
  const data::InputRows& input = *training.input;
  const bool has_missing =
      data::check_cells(input, data::accepts_missing(input.schema(), impute), context);
  SvmRows prepared;
  if (scale == Scaling::none) {
    data::warn_of_uneven_scales(input, training.targets.weights, context);
  } else if (scale != Scaling::rank) {
    prepared.weights = weights_without_wild_cells(training, scale, context);
  }
  prepared.preparation = data::fit_preparation(
      input, scale, impute, prepared.reweighted(training).targets.weights, context);
  prepared.rows =
      data::prepare_rows(input, prepared.preparation, has_missing, 0, input.rows(), context);
  if (memory != nullptr) memory->prepared = std::make_shared<const SvmRows>(prepared);
  return prepared;
}

void warn_of_wild_cells(const TrainingData& training, const Context& context) {
  // Looking at each of so many columns would take as long as the kernel does.
  if (training.input->schema().width > 4096 && has_even_rows(*training.input)) return;
  weights_without_wild_cells(training, Scaling::none, context);
}

SvmRows unchanged_rows(const TrainingData& training, const Context& context) {
  const data::InputRows& input = *training.input;
  data::check_cells(input, false, context, /*suggests_impute=*/false);
  return {{}, data::prepare_rows(input, {}, false, 0, input.rows(), context)};
}

}  // namespace hingewood::model
