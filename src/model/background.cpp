#include "model/background.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/matrix_bytes.hpp"

namespace hingewood {
namespace {

constexpr std::string_view tag = "BACK";

std::vector<std::size_t> spaced_rows(std::size_t rows, std::span<const double> weights,
                                     std::size_t count) {
  const double total = weights.empty() ? static_cast<double>(rows)
                                       : std::accumulate(weights.begin(), weights.end(), 0.0);
  count = std::min(count, rows - static_cast<std::size_t>(std::ranges::count(weights, 0.0)));
  return background_rows(rows, weights, count, {0, total, total});
}

}  // namespace

std::vector<std::size_t> background_rows(std::size_t rows, std::span<const double> weights,
                                         std::size_t count, const WeightSpan& span) {
  std::vector<double> ends(rows, 1);
  std::ranges::copy(weights, ends.begin());
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < count; ++index) {
    const double place =
        span.total * ((static_cast<double>(index) + 0.5) / static_cast<double>(count));
    if (place < span.begin || (place >= span.end && span.end < span.total)) continue;
    chosen.push_back(std::min<std::size_t>(
        std::ranges::upper_bound(ends, place - span.begin) - ends.begin(), rows - 1));
  }
  return chosen;
}

Matrix sample_background(const Matrix& rows, std::span<const double> weights, std::size_t count) {
  return rows.take(spaced_rows(rows.rows(), weights, count));
}

Matrix mean_background(const Matrix& rows, std::span<const double> weights) {
  const auto chosen = spaced_rows(rows.rows(), weights, rows_in_mean);
  const double share = 1 / static_cast<double>(chosen.size());
  std::vector<double> mean(rows.columns());
  for (const std::size_t row : chosen)
    rows.for_each_stored(row,
                         [&](std::size_t column, double value) { mean[column] += value * share; });
  return Matrix::dense(std::move(mean), 1, rows.columns());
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

}  // namespace hingewood
