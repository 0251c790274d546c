#include "svm/approximate/landmark_choice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/random.hpp"
#include "svm/approximate/row_means.hpp"
#include "svm/approximate/similarities.hpp"

namespace hingewood::svm {
namespace {

constexpr std::size_t candidates_per_landmark = 20;
constexpr int kmeans_rounds = 5;

/// Calls `visit(row, distance)` for the listed rows, where `distance(point)` orders the points by
/// how far they are from that row.
template <class Visit>
void for_each_distances(const Matrix& matrix, RowList rows, const Matrix& points, std::size_t block,
                        const Context& context, const Visit& visit) {
  const Similarities<double> products({.kind = Kernel::linear}, points);
  parallel_blocks(rows.size(), block, [&](std::size_t begin, std::size_t end) {
    Buffer<double> values((end - begin) * products.stride());
    products.write(matrix, rows.subspan(begin, end - begin), values.data(), context);
    for (std::size_t place = begin; place < end; ++place) {
      // Rounded, so that ties fall alike although the scaling's sums were taken in another order.
      visit(rows[place],
            [&, own = &values[(place - begin) * products.stride()]](std::size_t point) {
              return static_cast<float>(products.points().norm(point) - (2 * own[point]));
            });
    }
  });
}

/// The rows that are nearest to each centre.
std::vector<std::vector<std::size_t>> assign(const Matrix& rows, const Matrix& centres,
                                             const Context& context) {
  const auto all = first_rows(rows.rows());
  const std::size_t count = centres.rows();
  std::vector<std::size_t> nearest(all.size());
  for_each_distances(rows, all, centres, 96, context, [&](std::size_t row, auto distance) {
    float least = std::numeric_limits<float>::infinity();
    for (std::size_t centre = 0; centre < count; ++centre) {
      if (const float own = distance(centre); own < least) {
        least = own;
        nearest[row] = centre;
      }
    }
  });
  std::vector<std::vector<std::size_t>> members(centres.rows());
  for (const std::size_t row : all) members[nearest[row]].push_back(row);
  return members;
}

/// Adds the rows that are nearest to its centre to each group that is too small to hide its own.
void fill_groups(const Matrix& rows, const Matrix& centres,
                 std::vector<std::vector<std::size_t>>& groups, std::size_t least,
                 const Context& context) {
  std::vector<std::size_t> small = first_rows(groups.size());
  std::erase_if(small, [&](std::size_t centre) { return groups[centre].size() >= least; });
  if (small.empty()) return;
  for_each_distances(centres, small, rows, 24, context, [&](std::size_t centre, auto distance) {
    std::vector<std::size_t> nearest = first_rows(rows.rows());
    std::ranges::partial_sort(nearest, nearest.begin() + static_cast<std::ptrdiff_t>(least), {},
                              [&](std::size_t row) { return std::pair(distance(row), row); });
    std::vector<std::size_t>& group = groups[centre];
    for (std::size_t next = 0; group.size() < least; ++next) {
      if (std::ranges::count(group, nearest[next]) == 0) group.push_back(nearest[next]);
    }
  });
}

/// Each centre becomes the mean of at least `least` rows.
Matrix move_centres(const Matrix& rows, const Matrix& centres, std::size_t least,
                    const Context& context) {
  auto groups = assign(rows, centres, context);
  fill_groups(rows, centres, groups, std::min(least, rows.rows()), context);
  RowMeans means(rows);
  for (const auto& members : groups) means.add(members);
  return std::move(means).finish();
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
  Matrix landmarks = candidates.take(first_distinct_rows(candidates, count));
  if (params.landmark_method == LandmarkMethod::sample) return landmarks;
  with_threads(context, [&] {
    for (int round = 1; round <= kmeans_rounds; ++round) {
      landmarks = move_centres(candidates, landmarks,
                               round < kmeans_rounds ? 1 : least_rows_in_mean, context);
    }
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

}  // namespace hingewood::svm
