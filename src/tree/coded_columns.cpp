#include "tree/coded_columns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "hingewood/tree.hpp"

namespace hingewood {
namespace {

/// Numbers the distinct values as they come, in a hash table, so that only those need sorting.
class Ranking {
 public:
  /// A number for the value, until `finish`.
  Code add(double value) {
    value = std::isnan(value) ? std::numeric_limits<double>::infinity() : value + 0.0;  // No -0.
    Slot& slot = find(value);
    if (slot.number != unused) return slot.number;
    const auto number = static_cast<Code>(distinct_.size());
    slot = {value, number};
    distinct_.push_back(slot);
    if (4 * distinct_.size() > slots_.size()) grow();
    return number;
  }

  /// Fills in the column's values, and turns the numbers into codes.
  void finish(CodedColumn& column, std::span<Code> numbers) {
    std::ranges::sort(distinct_, {}, &Slot::value);
    std::vector<Code> ranks(distinct_.size());
    column.values.reserve(distinct_.size());
    for (const Slot& slot : distinct_) {
      ranks[slot.number] = column.missing_code();
      column.has_missing = std::isinf(slot.value);
      if (!column.has_missing) column.values.push_back(slot.value);
    }
    for (Code& number : numbers) number = ranks[number];
  }

 private:
  static constexpr Code unused = std::numeric_limits<Code>::max();

  struct Slot {
    double value = 0;
    Code number = unused;
  };

  Slot& find(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = ((bits ^ (bits >> 32U)) * 0x9E3779B97F4A7C15U) >> std::countl_zero(mask);
    while (slots_[place].value != value && slots_[place].number != unused)
      place = (place + 1) & mask;
    return slots_[place];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), {});
    for (const Slot& slot : distinct_) find(slot.value) = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<Slot> distinct_;
};

template <class Narrow>
Buffer<Narrow> narrowed(std::span<const Code> codes) {
  Buffer<Narrow> cells(codes.size());
  std::ranges::copy(codes, cells.data());
  return cells;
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
  } else {
    code_dense(data.rows, context);
  }
  keep_by_rows();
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
    std::vector<Ranking> rankings(end - begin);
    Buffer<Code> codes((end - begin) * rows_);
    matrix.visit([&]<class View>(const View& view) {
      if constexpr (!View::sparse) {
        constexpr std::size_t tile = 256;
        for (std::size_t first = 0; first < rows_; first += tile) {
          context.throw_if_cancelled();
          for (std::size_t column = begin; column < end; ++column) {
            const auto offset = static_cast<std::ptrdiff_t>(column) * view.column_stride;
            Ranking& ranking = rankings[column - begin];
            Code* out = &codes[(column - begin) * rows_];
            for (std::size_t row = first; row < std::min(first + tile, rows_); ++row) {
              out[row] = ranking.add(view.row(row)[offset]);
            }
          }
        }
      }
    });
    for (std::size_t column = begin; column < end; ++column) {
      const std::span own(&codes[(column - begin) * rows_], rows_);
      rankings[column - begin].finish(columns_[column], own);
      store(column, own);
    }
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
      Ranking ranking;
      SparseCodes sparse = {
          .rows = {rows.data() + starts[column], rows.data() + starts[column + 1]}, .codes = {}};
      for (std::size_t cell = starts[column]; cell < starts[column + 1]; ++cell)
        sparse.codes.push_back(ranking.add(cells[cell]));
      if (sparse.rows.size() < rows_) sparse.codes.push_back(ranking.add(0));
      ranking.finish(columns_[column], sparse.codes);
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

void CodedColumns::keep_by_rows() {
  const auto is_bytes = [](const CodedColumn& column) { return column.cells.index() == 0; };
  constexpr std::size_t cached_bytes = std::size_t{8} << 20;
  if (bytes_.size() < cached_bytes ||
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

}  // namespace hingewood
