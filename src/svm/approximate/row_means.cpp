#include "svm/approximate/row_means.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <unordered_map>
#include <utility>

#include "core/random.hpp"
#include "data/rows_per_block.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::svm {

std::vector<std::size_t> RowMeans::largest_columns(RowList members, std::size_t most) {
  std::vector<std::size_t> used;
  for (const std::size_t member : members)
    rows_->for_each_stored(member, [&](std::size_t column, auto) { used.push_back(column); });
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  if (used.size() <= most) return used;
  std::ranges::stable_sort(used, std::greater(),
                           [&](std::size_t column) { return std::abs(sums_[column]); });
  for (; used.size() > most; used.pop_back()) sums_[used.back()] = 0;
  std::ranges::sort(used);
  return used;
}

void RowMeans::add(RowList members, std::span<const double> weights, std::size_t most_cells) {
  double total = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const double weight = weights.empty() ? 1 : weights[index];
    total += weight;
    simd::vectorised([&] {
      rows_->for_each_stored(members[index],
                             [weight, sums = sums_.data()](std::size_t column, double value) {
                               sums[column] += weight * value;
                             });
    });
  }
  if (rows_->is_sparse()) {
    for (const std::size_t column : largest_columns(members, most_cells)) {
      values_.push_back(std::exchange(sums_[column], 0) / total);
      indices_.push_back(static_cast<std::int64_t>(column));
    }
  } else {
    for (double& sum : sums_) sum /= total;
    values_.insert(values_.end(), sums_.begin(), sums_.end());
    std::ranges::fill(sums_, 0.0);
  }
  starts_.push_back(std::ssize(values_));
}

Matrix RowMeans::finish() && {
  if (!rows_->is_sparse())
    return Matrix::dense(std::move(values_), starts_.size() - 1, sums_.size());
  return Matrix::sparse(std::move(values_), std::move(indices_), std::move(starts_), sums_.size());
}

std::vector<std::size_t> first_equal_rows(const Matrix& rows) {
  std::vector<std::uint64_t> hashes(rows.rows());
  rows.visit([&](const auto& view) {
    parallel_blocks(view.rows, data::rows_per_block(view), [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        std::uint64_t hash = 0;
        view.for_each_stored(row, [&](std::size_t column, double value) {
          const auto bits = std::bit_cast<std::uint64_t>(value);
          if (value != 0) hash += Random(bits ^ (column * 0xD6E8FEB86659FD93U)).next();
        });
        hashes[row] = hash;
      }
    });
  });
  std::unordered_map<std::uint64_t, std::size_t> by_hash;
  std::vector<std::size_t> firsts(rows.rows());
  for (std::size_t row = 0; row < firsts.size(); ++row)
    firsts[row] = by_hash.emplace(hashes[row], row).first->second;
  return firsts;
}

std::vector<std::size_t> first_distinct_rows(const Matrix& rows, std::size_t count) {
  const std::vector<std::size_t> firsts = first_equal_rows(rows);
  std::vector<std::size_t> distinct;
  for (std::size_t row = 0; row < firsts.size() && distinct.size() < count; ++row) {
    if (firsts[row] == row) distinct.push_back(row);
  }
  return distinct;
}

}  // namespace hingewood::svm
