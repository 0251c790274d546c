#include "data/prepare/prepare_rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <type_traits>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/finite.hpp"
#include "data/memory_limit.hpp"
#include "data/schema.hpp"

namespace hingewood::data {
namespace {

template <class View>
using Prepared = std::conditional_t<std::is_same_v<typename View::Value, double>, double, float>;

class Preparer {
 public:
  Preparer(const InputRows& input, const Preparation& preparation, std::size_t begin,
           std::size_t end, const Context& context)
      : input_(&input),
        steps_(&preparation),
        begin_(begin),
        rows_(end - begin),
        context_(&context) {}

  template <class View>
  Matrix operator()(const View& view) const {
    if constexpr (std::is_same_v<View, ColumnsView>) {
      return encoded(view);
    } else {
      if constexpr (View::sparse) {
        if (steps_->centers.empty()) return sparse(view);
      }
      return dense<Prepared<View>>([&](std::size_t row, auto* out) { scale(view, row, out); });
    }
  }

 private:
  [[nodiscard]] double number(std::size_t column, double value) const {
    if (std::isnan(value)) value = steps_->fills[column];
    if (!steps_->ranks.empty()) value = steps_->ranks[column].score_of(value);
    if (!steps_->centers.empty()) value -= steps_->centers[column];
    return steps_->divisors.empty() ? value : value / steps_->divisors[column];
  }

  template <class View, class Value>
  void scale(const View& view, std::size_t row, Value* out) const {
    const auto put = [&](std::size_t column, double value) {
      out[column] = static_cast<Value>(number(column, value));
    };
    if constexpr (View::sparse) {
      for (std::size_t column = 0; column < view.columns; ++column) put(column, 0);
    }
    view.for_each_stored(row, put);
  }

  /// Calls `put(prepared column, value)` once for each raw column, and for text once for each
  /// word. An unseen category puts a zero.
  template <class Put>
  void encode(const ColumnsView& view, std::size_t row, Put put) const {
    const Schema& schema = input_->schema();
    std::size_t first = 0;
    view.for_each_stored(row, [&](std::size_t column, double value) {
      if (!is_categorical(schema, column)) {
        put(first++, number(column, value));
        return;
      }
      const std::vector<std::string>& categories = schema.features[column].categories;
      if (is_text(schema, column)) {
        for (const auto [word, share] : input_->texts().at(column).cells(row))
          put(first + word, share);
        first += categories.size();
        return;
      }
      if (std::isnan(value)) value = categories.front().empty() ? 0 : InputRows::unseen;
      const bool is_seen = value != InputRows::unseen;
      put(first + (is_seen ? static_cast<std::size_t>(value) : 0), is_seen ? 1.0 : 0.0);
      first += categories.size();
    });
  }

  [[nodiscard]] Matrix encoded(const ColumnsView& view) const {
    const std::size_t width = encoded_width(input_->schema());
    if (has_sparse_encoding(input_->schema())) {
      std::vector<std::size_t> starts = {0};
      for (std::size_t row = begin_; row < begin_ + rows_; ++row) {
        starts.push_back(starts.back() + view.columns - input_->texts().size());
        for (const auto& [column, words] : input_->texts()) starts.back() += words.cell_count(row);
      }
      return std::max(starts.back(), width) <= std::numeric_limits<std::int32_t>::max()
                 ? encoded_sparse<std::int32_t>(view, width, starts)
                 : encoded_sparse<std::int64_t>(view, width, starts);
    }
    return dense<double>([&](std::size_t row, double* out) {
      std::fill_n(out, width, 0.0);
      encode(view, row, [out](std::size_t column, double value) { out[column] = value; });
    });
  }

  template <class Index>
  [[nodiscard]] Matrix encoded_sparse(const ColumnsView& view, std::size_t width,
                                      std::span<const std::size_t> starts) const {
    struct Cells {
      Buffer<double> values;
      Buffer<Index> indices;
      Buffer<Index> row_starts;
    };
    const std::size_t count = starts.back();
    require_memory(static_cast<double>(count) * (sizeof(double) + sizeof(Index)),
                   "the prepared rows", "give fewer rows or columns");
    const auto cells = std::make_shared<Cells>(
        Cells{Buffer<double>(count), Buffer<Index>(count), Buffer<Index>(rows_ + 1)});
    cells->row_starts[0] = 0;
    parallel_blocks(rows_, rows_per_block(view), [&](std::size_t first, std::size_t last) {
      context_->throw_if_cancelled();
      std::size_t next = starts[first];
      for (std::size_t row = first; row < last; ++row) {
        encode(view, begin_ + row, [&](std::size_t column, double value) {
          cells->indices[next] = static_cast<Index>(column);
          cells->values[next++] = value;
        });
        cells->row_starts[row + 1] = static_cast<Index>(next);
      }
    });
    return Matrix(SparseView<double, Index>{cells->values.data(), cells->indices.data(),
                                            cells->row_starts.data(), rows_, width},
                  cells);
  }

  template <class Value, class WriteRow>
  [[nodiscard]] Matrix dense(const WriteRow& write_row) const {
    const std::size_t width = encoded_width(input_->schema());
    require_memory(
        static_cast<double>(rows_) * static_cast<double>(width) * sizeof(Value),
        "the prepared rows",
        "drop columns with many categories, and keep sparse data sparse with scale=auto");
    // Not a vector, which would first write zeros from one thread.
    const auto size = std::max<std::size_t>(rows_ * width, 1);
    const std::shared_ptr<Value> values(
        std::allocator<Value>().allocate(size),
        [size](Value* cells) { std::allocator<Value>().deallocate(cells, size); });
    parallel_blocks(rows_, rows_per_block(width), [&](std::size_t first, std::size_t last) {
      context_->throw_if_cancelled();
      for (std::size_t row = first; row < last; ++row) {
        write_row(begin_ + row, values.get() + (row * width));
      }
    });
    return Matrix(DenseView<Value>{values.get(), rows_, width}, values);
  }

  /// Shares the input's indices.
  template <class Value, class Index>
  [[nodiscard]] Matrix sparse(SparseView<Value, Index> view) const {
    struct Cells {
      Matrix input;
      std::vector<Value> values;
      std::vector<Index> row_starts;
    };
    const auto cells = std::make_shared<Cells>(Cells{*input_->block(), {}, {0}});
    cells->values.reserve(input_->block()->slice(begin_, begin_ + rows_).stored_count());
    for (std::size_t row = begin_; row < begin_ + rows_; ++row) {
      context_->throw_if_cancelled();
      view.for_each_stored(row, [&](std::size_t column, double value) {
        cells->values.push_back(static_cast<Value>(number(column, value)));
      });
      cells->row_starts.push_back(static_cast<Index>(cells->values.size()));
    }
    if (rows_ > 0) view.indices += view.row_starts[begin_];
    view.values = cells->values.data();
    view.row_starts = cells->row_starts.data();
    view.rows = rows_;
    return Matrix(view, cells);
  }

  const InputRows* input_;
  const Preparation* steps_;
  std::size_t begin_;
  std::size_t rows_;
  const Context* context_;
};

}  // namespace

Matrix prepare_rows(const InputRows& input, const Preparation& preparation, bool has_missing,
                    std::size_t begin, std::size_t end, const Context& context) {
  const bool scaled = !preparation.centers.empty() || !preparation.divisors.empty();
  if (input.block() != nullptr && !scaled && !has_missing) return input.block()->slice(begin, end);
  Matrix prepared = input.visit(Preparer(input, preparation, begin, end, context));
  prepared.visit([&](const auto& view) {
    if (!scaled || all_finite(view, context)) return;
    std::size_t row = 0;
    while (rows_are_finite(view, row, row + 1)) ++row;
    fail("{}: a value lies too far from those of training to be scaled; correct it",
         input.place(begin + row));
  });
  return prepared;
}

}  // namespace hingewood::data
