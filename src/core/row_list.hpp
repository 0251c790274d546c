#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace hingewood::inline core {

/// A subset of rows is a list of their numbers, never a copy.
using RowList = std::span<const std::size_t>;

/// 0, 1, ..., count - 1.
inline std::vector<std::size_t> first_rows(std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  return rows;
}

/// Up to `count` of `rows`, evenly spread.
inline std::vector<std::size_t> spread_sample(RowList rows, std::size_t count) {
  std::vector<std::size_t> sample(std::min(count, rows.size()));
  for (std::size_t index = 0; index < sample.size(); ++index) {
    sample[index] = rows[index * rows.size() / sample.size()];
  }
  return sample;
}

/// `values[row]` for each of `rows`.
template <class Values>
auto gather(const Values& values, RowList rows) {
  std::vector<typename Values::value_type> gathered;
  gathered.reserve(rows.size());
  for (const std::size_t row : rows) gathered.push_back(values[row]);
  return gathered;
}

/// As `gather`, but an empty list stays so.
template <class Value>
std::vector<Value> gather_if_any(const std::vector<Value>& list, RowList places) {
  return list.empty() ? list : gather(list, places);
}

}  // namespace hingewood::inline core
