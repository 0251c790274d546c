#include "svm/landmark_choice.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/random.hpp"
#include "svm/similarities.hpp"

namespace hingewood {
namespace {

constexpr std::size_t candidates_per_landmark = 20;
constexpr int kmeans_rounds = 5;

std::vector<std::size_t> first_distinct(const Matrix& rows, std::size_t count) {
  std::set<std::vector<std::pair<std::size_t, double>>> seen;
  std::vector<std::size_t> chosen;
  for (std::size_t row = 0; row < rows.rows() && chosen.size() < count; ++row) {
    std::vector<std::pair<std::size_t, double>> cells;
    rows.for_each_stored(row, [&](std::size_t column, double value) {
      if (value != 0) cells.emplace_back(column, value);
    });
    if (seen.insert(std::move(cells)).second) chosen.push_back(row);
  }
  return chosen;
}

/// The rows that are nearest to each centre.
std::vector<std::vector<std::size_t>> assign(const Matrix& rows, const Matrix& centres,
                                             const Context& context) {
  const Similarities<double> products({.kind = Kernel::linear}, centres);
  const auto all = first_rows(rows.rows());
  std::vector<std::size_t> nearest(all.size());
  parallel_blocks(all.size(), 96, [&](std::size_t begin, std::size_t end) {
    Buffer<double> values((end - begin) * products.stride());
    products.write(rows, RowList(all).subspan(begin, end - begin), values.data(), context);
    for (std::size_t row = begin; row < end; ++row) {
      const double* own = &values[(row - begin) * products.stride()];
      double least = std::numeric_limits<double>::infinity();
      for (std::size_t centre = 0; centre < centres.rows(); ++centre) {
        // Rounded, so that ties fall alike although the scaling's sums were taken in another order.
        const auto distance =
            static_cast<float>(products.points().norm(centre) - (2 * own[centre]));
        if (distance < least) {
          least = distance;
          nearest[row] = centre;
        }
      }
    }
  });
  std::vector<std::vector<std::size_t>> members(centres.rows());
  for (const std::size_t row : all) members[nearest[row]].push_back(row);
  return members;
}

/// A centre without rows stays where it is. The means are sparse if the rows are.
Matrix move_centres(const Matrix& rows, const Matrix& centres, const Context& context) {
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts = {0};
  std::vector<double> sums(rows.columns());
  for (const auto& members : assign(rows, centres, context)) {
    std::vector<std::size_t> used = first_rows(rows.is_sparse() ? 0 : sums.size());
    const auto add = [&](std::size_t column, double value) {
      sums[column] += value;
      if (rows.is_sparse()) used.push_back(column);
    };
    for (const std::size_t row : members) rows.for_each_stored(row, add);
    if (members.empty()) centres.for_each_stored(starts.size() - 1, add);
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    for (const std::size_t column : used) {
      values.push_back(std::exchange(sums[column], 0) / std::max<double>(members.size(), 1));
      if (rows.is_sparse()) indices.push_back(static_cast<std::int64_t>(column));
    }
    starts.push_back(std::ssize(values));
  }
  if (!rows.is_sparse()) return Matrix::dense(std::move(values), centres.rows(), rows.columns());
  return Matrix::sparse(std::move(values), std::move(indices), std::move(starts), rows.columns());
}

}  // namespace

std::size_t most_candidates(const SvmParams& params) {
  constexpr std::int64_t beyond_any_memory = std::int64_t{1} << 40;
  return candidates_per_landmark *
         static_cast<std::size_t>(std::min(*params.n_landmarks, beyond_any_memory));
}

std::vector<Candidate> draw_candidates(std::size_t rows, std::span<const double> weights,
                                       std::size_t first_row, const SvmParams& params) {
  const Random random(static_cast<std::uint64_t>(params.random_state));
  const std::size_t count = most_candidates(params);
  std::vector<Candidate> heap;
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    if (weight == 0) continue;
    const Candidate next = {-std::log1p(-random.branch(first_row + row).fraction()) / weight,
                            first_row + row};
    if (heap.size() == count) {
      if (next > heap.front()) continue;
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    heap.push_back(next);
    std::ranges::push_heap(heap);
  }
  std::ranges::sort_heap(heap);
  return heap;
}

Matrix choose_landmarks(const Matrix& candidates, const SvmParams& params, const Context& context) {
  const auto count = static_cast<std::size_t>(*params.n_landmarks);
  Matrix landmarks = candidates.take(first_distinct(candidates, count));
  if (params.landmark_method == LandmarkMethod::sample || landmarks.rows() < count)
    return landmarks;
  with_threads(context, [&] {
    for (int round = 0; round < kmeans_rounds; ++round)
      landmarks = move_centres(candidates, landmarks, context);
  });
  return landmarks;
}

Matrix choose_landmarks(const Matrix& rows, std::span<const double> weights,
                        const SvmParams& params, const Context& context) {
  std::vector<std::size_t> drawn;
  for (const Candidate& candidate : draw_candidates(rows.rows(), weights, 0, params))
    drawn.push_back(candidate.row);
  return choose_landmarks(rows.take(drawn), params, context);
}

}  // namespace hingewood
