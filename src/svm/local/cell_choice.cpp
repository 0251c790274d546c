#include "svm/local/cell_choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace hingewood::svm {
namespace {

constexpr double automatic_rows = 4000;
/// The rows that a cell takes from around it, for each of its own.
constexpr double overlap = 0.5;
/// Enough for the direction of one split.
constexpr std::size_t rows_per_direction = 512;

/// It gives a cell of 4,000 rows about 250, which fix its size within a tenth.
double sampling_rate(const SvmParams& params) {
  return std::min(1.0, 4 / std::sqrt(rows_per_cell(params)));
}

/// The direction between the means of the rows on its two sides, by two-means from their first
/// principal component. Nothing if the rows are all alike.
std::optional<Plane> two_means_direction(const Matrix& sample, RowList rows) {
  constexpr int power_steps = 6;
  constexpr int lloyd_steps = 5;
  Plane plane;
  std::vector<bool> is_stored(sample.columns());
  for (const std::size_t row : rows)
    sample.for_each_stored(row, [&](std::size_t column, double) { is_stored[column] = true; });
  for (std::size_t column = 0; column < is_stored.size(); ++column) {
    if (is_stored[column]) plane.columns.push_back(column);
  }
  std::vector<double> direction(sample.columns());
  std::vector<double> scores(rows.size());
  std::ranges::generate(scores, [random = Random(0)]() mutable { return random.fraction(); });
  const auto centre = [&] {
    const double mean =
        std::reduce(scores.begin(), scores.end()) / static_cast<double>(rows.size());
    for (double& score : scores) score -= mean;
  };
  for (int step = 0; step < power_steps + lloyd_steps; ++step) {
    centre();
    if (step >= power_steps) {
      // Centred marks of two groups weigh the rows as the difference of the groups' means does.
      for (double& score : scores) score = score > 0 ? 1 : 0;
      centre();
    }
    for (const std::size_t column : plane.columns) direction[column] = 0;
    for (std::size_t place = 0; place < rows.size(); ++place) {
      sample.for_each_stored(rows[place], [&](std::size_t column, double cell) {
        direction[column] += scores[place] * cell;
      });
    }
    plane.normal = gather(direction, plane.columns);
    const double length = std::sqrt(
        std::inner_product(plane.normal.begin(), plane.normal.end(), plane.normal.begin(), 0.0));
    if (!std::isnormal(length)) return std::nullopt;
    for (double& weight : plane.normal) weight /= length;
    for (std::size_t place = 0; place < rows.size(); ++place)
      scores[place] = plane.side_of(sample, rows[place]);
  }
  return plane;
}

/// Midway between two scores, with as near to a `share` of them below it as ties allow. Nothing if
/// they are all equal.
std::optional<double> cut_at_share(std::vector<double> scores, double share) {
  std::ranges::sort(scores);
  const auto count = std::ssize(scores);
  const std::ptrdiff_t wanted = std::lround(share * static_cast<double>(count));
  // Scores that differ only by rounding would put their rows on either side by chance.
  const double least_gap = 1e-9 * std::max(std::abs(scores.front()), std::abs(scores.back()));
  for (std::ptrdiff_t step = 0; step < count; ++step) {
    for (const auto left : {wanted - step, wanted + step}) {
      if (left > 0 && left < count && scores[left] - scores[left - 1] > least_gap)
        return std::midpoint(scores[left - 1], scores[left]);
    }
  }
  return std::nullopt;
}

/// The sampled rows of a node: its own, and those around it with their distances.
struct Region {
  std::vector<std::size_t> own = {};
  std::vector<std::pair<double, std::size_t>> around = {};
  double reach = std::numeric_limits<double>::max();

  /// Keeps the nearest rows from around it, and draws its reach in to leave the others out.
  void keep_nearest(std::size_t count) {
    std::ranges::sort(around);
    if (around.empty()) return;
    const std::size_t kept = std::min(count, around.size() - 1);
    reach =
        std::min(reach, std::midpoint(kept == 0 ? 0 : around[kept - 1].first, around[kept].first));
    std::erase_if(around, [&](const auto& row) { return row.first >= reach; });
  }
};

class CellGrower {
 public:
  CellGrower(const Matrix& sample, const SvmParams& params, const Context& context)
      : sample_(&sample), params_(&params), context_(&context), rate_(sampling_rate(params)) {}

  /// The region's nodes. A link counts from the node that holds it.
  [[nodiscard]] std::vector<CellTree::Node> grow(const Region& region, int depth) const {
    // Only rows that tie can make a tree so deep.
    constexpr int deepest = 200;
    context_->throw_if_cancelled();
    std::vector<CellTree::Node> nodes = {{.reach = region.reach}};
    const double rows = static_cast<double>(region.own.size()) / rate_;
    if (depth == deepest || region.own.size() < 2 || !fills_two_cells(rows, *params_)) return nodes;
    std::optional<Plane> plane =
        two_means_direction(*sample_, spread_sample(region.own, rows_per_direction));
    if (!plane) return nodes;
    std::vector<double> scores;
    scores.reserve(region.own.size());
    for (const std::size_t row : region.own) scores.push_back(plane->side_of(*sample_, row));
    // Cells of one size are faster than two-means' own, and no less accurate.
    const double cells = std::max(std::round(rows / rows_per_cell(*params_)), 2.0);
    const std::optional<double> cut =
        cut_at_share(std::move(scores), std::floor(cells / 2) / cells);
    if (!cut) return nodes;
    plane->offset = *cut;
    const std::array<Region, 2> halves = divide(region, *plane);
    std::array<std::vector<CellTree::Node>, 2> below;
    parallel_for(2, [&](std::size_t side) { below[side] = grow(halves[side], depth + 1); });
    nodes[0].right = 1 + below[0].size();
    nodes[0].plane = *std::move(plane);
    for (auto& part : below) std::ranges::move(part, std::back_inserter(nodes));
    return nodes;
  }

 private:
  [[nodiscard]] std::array<Region, 2> divide(const Region& region, const Plane& plane) const {
    std::array<Region, 2> halves = {Region{.reach = region.reach}, Region{.reach = region.reach}};
    for (const std::size_t row : region.own) {
      const double side = plane.side_of(*sample_, row);
      halves[side < 0 ? 0 : 1].own.push_back(row);
      halves[side < 0 ? 1 : 0].around.emplace_back(std::abs(side), row);
    }
    for (const auto& [distance, row] : region.around) {
      const double side = plane.side_of(*sample_, row);
      halves[0].around.emplace_back(distance_from_child(distance, side), row);
      halves[1].around.emplace_back(distance_from_child(distance, -side), row);
    }
    for (Region& half : halves) {
      const double size =
          std::max(static_cast<double>(half.own.size()), rate_ * rows_per_cell(*params_));
      half.keep_nearest(static_cast<std::size_t>(overlap * size));
    }
    return halves;
  }

  const Matrix* sample_;
  const SvmParams* params_;
  const Context* context_;
  double rate_;
};

}  // namespace

void check_cell_params(const SvmParams& params, Task task) {
  const auto refuse = [](bool applies, std::string_view what, std::string_view remedy) {
    if (applies) fail<ParameterError>("cell_size does not go with {}; {}", what, remedy);
  };
  refuse(task == Task::outliers, "outlier detection", "leave it out");
  refuse(params.nu.has_value(), "nu", "give C in its place");
  refuse(params.n_landmarks.has_value(), "n_landmarks", "give one of the two");
  refuse(params.kernel == Kernel::precomputed, "the precomputed kernel", "leave it out");
}

double rows_per_cell(const SvmParams& params) {
  const std::int64_t given = params.cell_size.value_or(SvmParams::automatic_cell_size);
  return given == SvmParams::automatic_cell_size ? automatic_rows : static_cast<double>(given);
}

bool fills_two_cells(double rows, const SvmParams& params) {
  return rows > std::numbers::sqrt2 * rows_per_cell(params);
}

std::vector<std::size_t> draw_cell_sample(std::size_t rows, std::span<const double> weights,
                                          std::size_t first_row, const SvmParams& params) {
  const Random random(static_cast<std::uint64_t>(params.random_state));
  const double rate = sampling_rate(params);
  std::vector<std::size_t> drawn;
  for (std::size_t row = 0; row < rows; ++row) {
    if ((weights.empty() || weights[row] > 0) && random.branch(first_row + row).fraction() < rate)
      drawn.push_back(row);
  }
  return drawn;
}

CellTree choose_cells(const Matrix& sample, const SvmParams& params, const Context& context) {
  CellTree tree = {CellGrower(sample, params, context).grow({first_rows(sample.rows())}, 0)};
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].right > 0) tree.nodes[node].right += node;
  }
  return tree;
}

}  // namespace hingewood::svm
