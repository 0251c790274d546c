#include "explain/entries.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "data/memory_limit.hpp"
#include "explain/dense_row.hpp"

namespace hingewood::explaining {
namespace {

/// In narrower rows, that a cell is zero often says as much as any other value.
constexpr std::size_t most_dense_columns = 1000;

void require_room(double entries, const Explanation& out) {
  data::require_memory(entries * static_cast<double>(out.output_names.size() * sizeof(double)),
                       "the explanations", "explain fewer rows at a time");
}

}  // namespace

bool gets_sparse_values(const data::InputRows& input) {
  const Matrix* block = input.block();
  return block != nullptr && block->is_sparse() && block->columns() > most_dense_columns;
}

Matrix empty_row(const Matrix& rows) {
  return rows.is_double() ? Matrix::sparse<double>({}, {}, {0, 0}, rows.columns())
                          : Matrix::sparse<float>({}, {}, {0, 0}, rows.columns());
}

void allocate_dense(std::size_t rows, Explanation& out) {
  require_room(static_cast<double>(rows) * static_cast<double>(out.feature_names.size()), out);
  out.values.resize(out.first_entry(rows) * out.output_names.size());
}

void allocate_sparse(const Matrix& rows, const Matrix& background, Explanation& out) {
  // Rows that were centred are dense, so a zero of the input may be any number here.
  DenseRow first(background);
  first.read(0);
  std::vector<std::size_t> shared;
  const bool hides_zeros = rows.is_sparse() || background.is_sparse();
  for (std::size_t row = 0; row < background.rows(); ++row) {
    background.for_each_stored(row, [&](std::size_t column, double cell) {
      if (cell != first[column] || (hides_zeros && cell != 0)) shared.push_back(column);
    });
  }
  std::ranges::sort(shared);
  shared.erase(std::ranges::unique(shared).begin(), shared.end());
  require_room(static_cast<double>(rows.rows()) * static_cast<double>(shared.size()), out);

  out.row_starts = {0};
  std::vector<std::size_t> own;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    own.clear();
    rows.for_each_stored(row, [&](std::size_t column, double cell) {
      if (cell != first[column]) own.push_back(column);
    });
    std::ranges::set_union(own, shared, std::back_inserter(out.columns));
    out.row_starts.push_back(out.columns.size());
  }
  require_room(static_cast<double>(out.columns.size()), out);
  out.values.resize(out.columns.size() * out.output_names.size());
}

void drop_empty_entries(Explanation& out) {
  const std::size_t outputs = out.output_names.size();
  const auto part = [&](std::vector<double>& list, std::size_t entry) {
    return list.empty() ? std::span<double>() : std::span(list).subspan(entry * outputs, outputs);
  };
  const auto is_zero = [](double value) { return value == 0; };
  std::size_t kept = 0;
  std::size_t entry = 0;
  for (std::size_t& end : out.row_starts) {
    for (; entry < end; ++entry) {
      if (std::ranges::all_of(part(out.values, entry), is_zero) &&
          std::ranges::all_of(part(out.errors, entry), is_zero))
        continue;
      if (kept < entry) {
        out.columns[kept] = out.columns[entry];
        for (auto* list : {&out.values, &out.errors})
          std::ranges::copy(part(*list, entry), part(*list, kept).begin());
      }
      ++kept;
    }
    end = kept;
  }
  out.columns.resize(kept);
  out.values.resize(kept * outputs);
  if (!out.errors.empty()) out.errors.resize(out.values.size());
}

RowEntries::RowEntries(Explanation& whole, std::size_t row) : outputs(whole.output_names.size()) {
  const std::size_t first = whole.first_entry(row);
  const std::size_t count = whole.first_entry(row + 1) - first;
  if (whole.is_sparse()) columns = std::span(whole.columns).subspan(first, count);
  values = std::span(whole.values).subspan(first * outputs, count * outputs);
  if (!whole.errors.empty())
    errors = std::span(whole.errors).subspan(first * outputs, count * outputs);
}

std::size_t RowEntries::entry(std::size_t column) const {
  return columns.empty() ? column : std::ranges::lower_bound(columns, column) - columns.begin();
}

}  // namespace hingewood::explaining
