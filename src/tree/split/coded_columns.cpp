#include "tree/split/coded_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "hingewood/tree.hpp"
#include "tree/split/column_ranks.hpp"

namespace hingewood::tree {
namespace {

template <class Value>
void code_cells(std::span<const Value> cells, std::span<Code> codes, CodedColumn& column) {
  column.values = rank_cells(cells, codes);
  column.has_missing = !column.values.empty() && std::isinf(column.values.back());
  if (column.has_missing) column.values.pop_back();
}

template <class Narrow>
Buffer<Narrow> narrowed(std::span<const Code> codes) {
  Buffer<Narrow> cells(codes.size());
  std::ranges::copy(codes, cells.data());
  return cells;
}

/// Pads the rows' lists to one length if that adds little, so no loop over one is mispredicted.
void pad_lists(Indicators& indicators) {
  const std::size_t rows = indicators.starts.size() - 1;
  std::size_t longest = 0;
  for (std::size_t row = 0; row < rows; ++row)
    longest = std::max(longest, indicators.starts[row + 1] - indicators.starts[row]);
  if (longest * rows == indicators.active.size() ||
      longest * rows > indicators.active.size() + (4 * rows))
    return;
  std::vector<std::uint16_t> padded(longest * rows);
  for (std::size_t row = 0; row < rows; ++row) {
    std::uint16_t* own = &padded[row * longest];
    std::iota(own, own + longest, static_cast<std::uint16_t>(indicators.count));
    std::copy(indicators.active.data() + indicators.starts[row],
              indicators.active.data() + indicators.starts[row + 1], own);
    indicators.starts[row] = row * longest;
  }
  indicators.starts.back() = padded.size();
  indicators.active = std::move(padded);
  indicators.spare = longest;
}

}  // namespace

CodedColumns::CodedColumns(const TreeData& data, const Context& context) : rows_(data.rows.rows()) {
  constexpr std::size_t most_rows = std::size_t{1} << 30;
  if (rows_ > most_rows || data.rows.columns() > TreeNode::most_columns) {
    fail("the data is {} x {}, and a tree takes up to {} rows and {} columns; use a part of it",
         rows_, data.rows.columns(), most_rows, TreeNode::most_columns);
  }
  columns_.resize(data.rows.columns());
  for (std::size_t column = 0; column < data.category_counts.size(); ++column) {
    columns_[column].is_categorical = data.category_counts[column] > 0;
  }
  if (data.rows.is_sparse()) {
    code_sparse(data.rows, context);
    if (bytes_.size() == 0) list_sparse_rows();
  } else {
    code_dense(data.rows, context);
  }
  keep_by_rows();
  if (data.class_count > 0) list_indicators();
}

void CodedColumns::store(std::size_t column, std::span<const Code> codes) {
  CodedColumn& coded = columns_[column];
  const std::size_t count = coded.values.size() + (coded.has_missing ? 1 : 0);
  if (count <= 0x100 && bytes_.size() > 0) {
    std::ranges::copy(codes, &bytes_[column * rows_]);
    coded.cells = &bytes_[column * rows_];
  } else if (count <= 0x10000) {
    coded.cells = narrowed<std::uint16_t>(codes);
  } else {
    coded.cells = narrowed<Code>(codes);
  }
}

void CodedColumns::code_dense(const Matrix& matrix, const Context& context) {
  bytes_.reset(rows_ * size());
  // Neighbouring columns share the cache lines of a row, so they are read together.
  const std::size_t band = std::clamp<std::size_t>(size() / 16, 1, 16);
  parallel_blocks(size(), band, [&](std::size_t begin, std::size_t end) {
    matrix.visit([&]<class View>(const View& view) {
      if constexpr (!View::sparse) {
        using Value = std::common_type_t<typename View::Value, float>;
        const std::size_t rows = rows_;
        Buffer<Value> cells((end - begin) * rows);
        constexpr std::size_t tile = 64;
        for (std::size_t first = 0; first < rows; first += tile) {
          for (std::size_t column = begin; column < end; ++column) {
            const auto offset = static_cast<std::ptrdiff_t>(column) * view.column_stride;
            Value* out = &cells[(column - begin) * rows];
            for (std::size_t row = first; row < std::min(first + tile, rows); ++row)
              out[row] = view.row(row)[offset];
          }
        }
        std::vector<Code> codes(rows);
        for (std::size_t column = begin; column < end; ++column) {
          context.throw_if_cancelled();
          code_cells<Value>({&cells[(column - begin) * rows], rows}, codes, columns_[column]);
          store(column, codes);
        }
      }
    });
  });
}

void CodedColumns::code_sparse(const Matrix& matrix, const Context& context) {
  std::vector<std::size_t> starts(size() + 1);
  for (std::size_t row = 0; row < rows_; ++row) {
    matrix.for_each_stored(
        row, [&](std::size_t column, double cell) { starts[column + 1] += cell != 0 ? 1 : 0; });
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Row> rows(starts.back());
  std::vector<double> cells(starts.back());
  auto next = starts;
  for (Row row = 0; row < rows_; ++row) {
    matrix.for_each_stored(row, [&](std::size_t column, double cell) {
      if (cell == 0) return;
      rows[next[column]] = row;
      cells[next[column]++] = cell;
    });
  }
  // Dense codes are faster, and are used wherever they take no more memory than the input.
  if (rows_ * size() <= 12 * starts.back()) bytes_.reset(rows_ * size());
  parallel_blocks(size(), 64, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    for (std::size_t column = begin; column < end; ++column) {
      SparseCodes sparse = {
          .rows = {rows.data() + starts[column], rows.data() + starts[column + 1]}, .codes = {}};
      std::vector<double> own(cells.data() + starts[column], cells.data() + starts[column + 1]);
      if (own.size() < rows_) own.push_back(0);
      sparse.codes.resize(own.size());
      code_cells<double>(own, sparse.codes, columns_[column]);
      sparse.zero = sparse.codes.back();
      sparse.codes.resize(sparse.rows.size());
      if (bytes_.size() == 0 && rows_ > 6 * sparse.rows.size()) {
        columns_[column].cells = std::move(sparse);
        continue;
      }
      std::vector<Code> codes(rows_, sparse.zero);
      for (std::size_t cell = 0; cell < sparse.rows.size(); ++cell)
        codes[sparse.rows[cell]] = sparse.codes[cell];
      store(column, codes);
    }
  });
}

void CodedColumns::list_sparse_rows() {
  auto& [starts, cells, other_columns] = sparse_rows_;
  starts.resize(rows_ + 1);
  for (std::uint32_t column = 0; column < size(); ++column) {
    if (const auto* sparse = std::get_if<SparseCodes>(&columns_[column].cells)) {
      for (const Row row : sparse->rows) ++starts[row];
    } else {
      other_columns.push_back(column);
    }
  }
  // Each start is first its row's end, and moves down as the row is filled from the back.
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  cells.resize(starts.back());
  for (auto column = static_cast<std::uint32_t>(size()); column-- > 0;) {
    const auto* sparse = std::get_if<SparseCodes>(&columns_[column].cells);
    for (std::size_t cell = 0; sparse != nullptr && cell < sparse->rows.size(); ++cell)
      cells[--starts[sparse->rows[cell]]] = {column, sparse->codes[cell]};
  }
}

void CodedColumns::keep_by_rows() {
  const auto is_bytes = [](const CodedColumn& column) { return column.cells.index() == 0; };
  constexpr std::size_t cached_bytes = std::size_t{8} << 20;
  // A short column is a few cache lines for any node.
  if (bytes_.size() < cached_bytes || rows_ < 2048 ||
      std::ranges::count_if(columns_, is_bytes) < std::ssize(columns_) / 2)
    return;
  bytes_by_row_.reset(bytes_.size());
  parallel_blocks(rows_, 64, [&](std::size_t begin, std::size_t end) {
    const std::size_t width = size();
    for (std::size_t column = 0; column < width; ++column) {
      if (!is_bytes(columns_[column])) continue;
      const std::uint8_t* from = &bytes_[column * rows_];
      std::uint8_t* to = &bytes_by_row_[column];
      for (std::size_t row = begin; row < end; ++row) to[row * width] = from[row];
    }
  });
}

void CodedColumns::list_indicators() {
  std::vector<const std::uint8_t*> cells;
  std::vector<std::uint8_t> rare_codes;
  for (CodedColumn& column : columns_) {
    if (column.values.size() != 2 || column.has_missing || column.is_categorical ||
        column.cells.index() != 0)
      continue;
    if (cells.size() == Indicators::most) break;
    const std::uint8_t* own = cells.emplace_back(std::get<0>(column.cells));
    const auto ones = std::accumulate(own, own + rows_, std::size_t{0});
    // A column that is often active would cost more than its share.
    if (std::min(ones, rows_ - ones) > rows_ / 8 && size() > Indicators::most_of_any_kind) {
      cells.pop_back();
      continue;
    }
    column.indicator = static_cast<std::uint16_t>(indicators_.count++);
    rare_codes.push_back(2 * ones <= rows_ ? 1 : 0);
  }
  if (cells.empty()) return;
  indicators_.starts.resize(rows_ + 1);
  std::vector<std::uint16_t> active(cells.size());
  for (std::size_t row = 0; row < rows_; ++row) {
    std::size_t count = 0;
    for (std::size_t indicator = 0; indicator < cells.size(); ++indicator) {
      active[count] = static_cast<std::uint16_t>(indicator);
      count += static_cast<std::size_t>(cells[indicator][row] == rare_codes[indicator]);
    }
    indicators_.active.insert(indicators_.active.end(), active.data(), active.data() + count);
    indicators_.starts[row + 1] = indicators_.active.size();
  }
  pad_lists(indicators_);
}

}  // namespace hingewood::tree
