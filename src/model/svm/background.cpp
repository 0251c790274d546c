#include "model/svm/background.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "core/order_statistics.hpp"
#include "data/schema.hpp"
#include "model/file/sections.hpp"
#include "svm/approximate/row_means.hpp"

namespace hingewood::model {
namespace {

constexpr std::string_view tag = "BACK";

/// A few more than a mean needs, since some may be equal.
constexpr std::size_t rows_per_mean = 12;
/// A single mean is a linear model's, and should be near that of all the rows.
constexpr std::size_t rows_in_only_mean = 1000;
constexpr std::size_t few_sparse_cells = 256;

/// The cap under which no weight is more than one part in `parts` of the capped sum. There are at
/// least so many weights above zero.
double weight_cap(std::span<const double> weights, std::size_t parts) {
  const double even = std::reduce(weights.begin(), weights.end()) / static_cast<double>(parts);
  if (std::ranges::max(weights) <= even) return even;
  std::vector<double> falling(weights.begin(), weights.end());
  const auto heavy_end = falling.begin() + static_cast<std::ptrdiff_t>(parts);
  std::ranges::partial_sort(falling, heavy_end, std::greater());
  double sum = std::reduce(heavy_end, falling.end());
  double cap = std::numeric_limits<double>::infinity();
  for (std::size_t capped = parts; capped-- > 0;) {
    sum += falling[capped];
    cap = std::min(cap, sum / static_cast<double>(parts - capped));
  }
  return cap;
}

/// Which rows are alike shows in a sample of the columns too.
Matrix some_columns(const Matrix& rows) {
  constexpr std::size_t most = 64;
  if (rows.is_sparse() || rows.columns() <= most) return rows;
  const std::vector<std::size_t> columns = spread_sample(first_rows(rows.columns()), most);
  std::vector<double> cells;
  rows.visit([&]<class View>(const View& view) {
    if constexpr (!View::sparse) {
      for (std::size_t row = 0; row < view.rows; ++row) {
        for (const std::ptrdiff_t column : columns)
          cells.push_back(view.row(row)[column * view.column_stride]);
      }
    }
  });
  return Matrix::dense(std::move(cells), rows.rows(), most);
}

class Distances {
 public:
  explicit Distances(const Matrix& rows) : rows_(&rows), point_(rows.columns()) {}

  /// The squared distance of each member from `row`, less that row's squared norm.
  std::vector<double> from(std::size_t row, RowList members) {
    rows_->for_each_stored(row, [&](std::size_t column, double value) { point_[column] = value; });
    std::vector<double> distances;
    distances.reserve(members.size());
    for (const std::size_t member : members) {
      double sum = 0;
      rows_->for_each_stored(member, [&](std::size_t column, double value) {
        sum += value * (value - (2 * point_[column]));
      });
      distances.push_back(sum);
    }
    rows_->for_each_stored(row, [&](std::size_t column, double) { point_[column] = 0; });
    return distances;
  }

 private:
  const Matrix* rows_;
  std::vector<double> point_;
};

/// Cuts the members into `count` groups of nearly equal size, by halving them across the line
/// between two that lie far apart.
void add_groups(Distances& distances, RowList members, std::size_t count,
                std::vector<std::vector<std::size_t>>& groups) {
  if (count == 1) {
    groups.emplace_back(members.begin(), members.end());
    return;
  }
  const auto from_furthest = [&](const std::vector<double>& last) {
    return distances.from(members[argmax(last)], members);
  };
  const std::vector<double> one = from_furthest(distances.from(members.front(), members));
  const std::vector<double> other = from_furthest(one);
  std::vector<std::size_t> order = first_rows(members.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t place) {
    const double along = one[place] - other[place];
    return std::isnan(along) ? 0 : along;
  });
  const std::vector<std::size_t> sorted = gather(members, order);
  const std::size_t cut = sorted.size() * (count / 2) / count;
  add_groups(distances, RowList(sorted).first(cut), count / 2, groups);
  add_groups(distances, RowList(sorted).subspan(cut), count - (count / 2), groups);
}

/// The places of `count` points that lie evenly along the running sum of the weights.
std::vector<std::size_t> evenly_by_weight(std::span<const double> weights, std::size_t count) {
  const double step = std::reduce(weights.begin(), weights.end()) / static_cast<double>(count);
  std::vector<std::size_t> places;
  double sum = 0;
  for (std::size_t place = 0; place < weights.size(); ++place) {
    sum += weights[place];
    while (places.size() < count && (static_cast<double>(places.size()) + 0.5) * step < sum)
      places.push_back(place);
  }
  return places;
}

}  // namespace

RowPool pool_rows(const Matrix& rows, std::span<const double> weights, std::size_t means,
                  double share) {
  if (means == 0) return {rows.take({}), {}};
  const double wanted = means == 1 ? rows_in_only_mean : static_cast<double>(means) * rows_per_mean;
  const auto count = static_cast<std::size_t>(std::min<double>(
      std::max<double>(std::ceil(share * wanted), svm::least_rows_in_mean), rows.rows()));
  std::vector<double> capped(rows.rows(), 1);
  std::ranges::copy(weights, capped.begin());
  std::vector<std::size_t> drawn = first_rows(rows.rows());
  std::erase_if(drawn, [&](std::size_t row) { return capped[row] == 0; });
  // The scaling tells the mean of all the rows, and so of any few that were left out. Nor
  // is a copy of nearly all worth its time.
  if (drawn.size() < count + std::max(svm::least_rows_in_mean, count / 2))
    return {drawn.size() == rows.rows() ? rows : rows.take(drawn), gather(capped, drawn)};
  const double cap = weight_cap(capped, count);
  for (double& weight : capped) weight = std::min(weight, cap);
  drawn = evenly_by_weight(capped, count);
  RowPool pool = {rows.take(drawn), {}};
  for (const std::size_t row : drawn)
    pool.weights.push_back(std::max(weights.empty() ? 1 : weights[row], cap));
  return pool;
}

Matrix origin_like(const Matrix& rows) {
  if (rows.is_sparse()) return Matrix::sparse<double>({}, {}, {0, 0}, rows.columns());
  return Matrix::dense(std::vector<double>(rows.columns()), 1, rows.columns());
}

Matrix background_means(const RowPool& pool, std::size_t count, const Schema& schema) {
  const Matrix& rows = pool.rows;
  if (count == 0) return {};
  if (rows.rows() < svm::least_rows_in_mean) return origin_like(rows);
  // Equal rows are merged, or their mean would be that row.
  std::vector<double> weights(rows.rows());
  const Matrix narrow = some_columns(rows);
  std::vector<std::size_t> firsts = svm::first_equal_rows(narrow);
  if (narrow.columns() < rows.columns() && firsts != first_rows(rows.rows()))
    firsts = svm::first_equal_rows(rows);
  for (std::size_t row = 0; row < firsts.size(); ++row) weights[firsts[row]] += pool.weights[row];
  std::vector<std::size_t> members = first_rows(rows.rows());
  std::erase_if(members, [&](std::size_t row) { return firsts[row] != row; });
  count = std::clamp<std::size_t>(members.size() / svm::least_rows_in_mean, 1, count);
  if (count == 1) {
    members = first_rows(rows.rows());
    weights = pool.weights;
  }
  std::vector<std::vector<std::size_t>> groups;
  Distances distances(narrow);
  add_groups(distances, members, count, groups);

  // The means of words would be far fuller than any row. Those of categories stay whole.
  const std::size_t most_cells =
      count == 1 || data::has_categories(schema)
          ? rows.columns()
          : std::max(2 * rows.stored_count() / rows.rows(), few_sparse_cells);
  svm::RowMeans means(rows);
  std::vector<double> group_weights;
  for (const auto& group : groups) {
    std::vector<double> own = gather(weights, group);
    group_weights.push_back(std::reduce(own.begin(), own.end()) / static_cast<double>(own.size()));
    const double cap = weight_cap(own, svm::least_rows_in_mean);
    for (double& weight : own)
      weight = std::min(weight / cap, 1.0) / static_cast<double>(own.size());
    means.add(group, own, most_cells);
  }
  const Matrix all = std::move(means).finish();
  const auto chosen = evenly_by_weight(group_weights, count);
  return chosen == first_rows(count) ? all : all.take(chosen);
}

Matrix background_means(const Matrix& drawn, const Schema& schema) {
  const Matrix distinct = drawn.take(svm::first_distinct_rows(drawn, drawn.rows()));
  return background_means({distinct, std::vector<double>(distinct.rows(), 1)}, drawn.rows(),
                          schema);
}

void write_background(ByteWriter& out, const Matrix& rows) {
  if (rows.rows() > 0) out.section(tag, [&] { write_matrix(out, rows); });
}

Matrix read_background(ByteReader& in, std::size_t width) {
  Matrix rows;
  if (!in.is_at(tag)) return rows;
  in.section(tag, [&](ByteReader& part) { rows = read_matrix(part); });
  in.require(rows.rows() > 0 && rows.columns() == width, "the background rows have the wrong size");
  return rows;
}

}  // namespace hingewood::model
