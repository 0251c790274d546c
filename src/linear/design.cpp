#include "linear/design.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "linear/solver/cholesky.hpp"
#include "simd/centred_rows.hpp"
#include "simd/outer_products.hpp"

namespace hingewood::linear {
namespace {

/// The multiplications that are worth a task, and the most between two looks at cancellation.
constexpr double task_work = 5e4;
constexpr double longest_work = 2e7;
/// Threads share the bands of a larger square, where each would keep a copy of a smaller one.
constexpr std::size_t banded_side = 256;
constexpr std::size_t sampled_rows = 128;

template <class Value>
simd::CentredRows centred(const DenseView<Value>& view, const RowStorage& storage) {
  return {view.values, view.row_stride, storage.numbers.data(), storage.centre};
}

template <class Value, class Index>
double sparse_dot(const SparseView<Value, Index>& view, std::size_t row, const double* weights) {
  double even = 0;
  double odd = 0;
  std::ptrdiff_t cell = view.row_starts[row];
  const std::ptrdiff_t end = view.row_starts[row + 1];
  for (; cell + 1 < end; cell += 2) {
    even += view.values[cell] * weights[view.indices[cell]];
    odd += view.values[cell + 1] * weights[view.indices[cell + 1]];
  }
  if (cell < end) even += view.values[cell] * weights[view.indices[cell]];
  return even + odd;
}

template <class Value, class Index>
void add_sparse_outer_product(const SparseView<Value, Index>& view, std::size_t row, double scale,
                              double constant, double* square) {
  const std::size_t side = padded_side(view.columns + 1);
  const std::ptrdiff_t end = view.row_starts[row + 1];
  for (std::ptrdiff_t first = view.row_starts[row]; first < end; ++first) {
    double* line = square + (view.indices[first] * side);
    const double factor = scale * view.values[first];
    for (std::ptrdiff_t cell = first; cell < end; ++cell) {
      line[view.indices[cell]] += factor * view.values[cell];
    }
    line[view.columns] += factor * constant;
  }
  square[view.columns * (side + 1)] += scale * constant * constant;
}

/// Calls `add(some terms, sums)` on a few parts side by side, each with sums of its own.
void add_in_parts(const Terms& terms, double work_per_term, std::span<double> sums,
                  const Context& context, FunctionRef<void(const Terms&, double*)> add) {
  const std::size_t count = terms.places.size();
  const double worthwhile = count * work_per_term / std::max(task_work, 16.0 * sums.size());
  const double most = sums.size() > 100'000 ? 2 : 8;
  const auto parts = static_cast<std::size_t>(std::clamp(worthwhile, 1.0, most));
  const auto chunk = static_cast<std::size_t>(1 + (longest_work / work_per_term));
  std::vector<Buffer<double>> partial(parts);
  parallel_for(parts, [&](std::size_t part) {
    if (part > 0) partial[part].assign(sums.size(), 0);
    const std::size_t end = count * (part + 1) / parts;
    for (std::size_t begin = count * part / parts; begin < end; begin += chunk) {
      context.throw_if_cancelled();
      const std::size_t size = std::min(chunk, end - begin);
      add({terms.places.subspan(begin, size), terms.scales.subspan(begin, size)},
          part > 0 ? partial[part].data() : sums.data());
    }
  });
  for (std::size_t part = 1; part < parts; ++part) {
    for (std::size_t cell = 0; cell < sums.size(); ++cell) sums[cell] += partial[part][cell];
  }
}

}  // namespace

template <class Visit>
void Design::for_each_cell(std::size_t place, const Visit& visit) const {
  std::visit(
      [&]<class View>(const View& view) {
        view.for_each_stored(storage_.numbers[place], [&](std::size_t column, double value) {
          visit(column, View::sparse ? value : value - storage_.centre[column]);
        });
      },
      storage_.view);
}

Design::Design(const Matrix& matrix, RowList rows, Intercept intercept, const Context& context)
    : context_(&context),
      intercept_(intercept),
      storage_(store_rows(matrix, rows, intercept.is_free, context)),
      places_(first_rows(rows.size())) {
  const auto sample = spread_sample(places_, sampled_rows);
  std::size_t cells = 0;
  for (const std::size_t place : sample) {
    for_each_cell(place, [&](std::size_t, double) { ++cells; });
    if (!std::isfinite(squared_norm(place))) {
      fail("the values of row {} are too large to be squared; scale the columns", rows[place]);
    }
  }
  typical_cells_ += static_cast<double>(cells) / sample.size();
}

Design::Design(PickedRows block, std::vector<double> centre, double constant,
               const Context& context)
    : context_(&context),
      intercept_{.constant = constant},
      storage_{block.matrix.visit([](const auto& view) { return Matrix::View(view); }),
               std::move(block.rows), std::move(centre), std::make_shared<Matrix>(block.matrix)},
      places_(first_rows(storage_.numbers.size())),
      typical_cells_(1 + (static_cast<double>(block.matrix.stored_count()) / block.matrix.rows())) {
}

double Design::squared_norm(std::size_t place) const {
  double sum = 0;
  for_each_cell(place, [&](std::size_t, double value) { sum += value * value; });
  return sum;
}

double Design::typical_square() const {
  const auto sample = spread_sample(places_, sampled_rows);
  double mean = 0;
  for (const std::size_t place : sample) mean += squared_norm(place) / sample.size();
  return mean;
}

std::vector<double> Design::squared_norms() const {
  std::vector<double> norms(rows());
  parallel_blocks(rows(), 256, [&](std::size_t begin, std::size_t end) {
    context_->throw_if_cancelled();
    for (std::size_t place = begin; place < end; ++place) norms[place] = squared_norm(place);
  });
  return norms;
}

void Design::multiply_inline(RowList places, const double* weights, double* out) const {
  std::visit(
      [&]<class View>(const View& view) {
        if constexpr (View::sparse) {
          for (std::size_t index = 0; index < places.size(); ++index) {
            out[index] = sparse_dot(view, storage_.numbers[places[index]], weights);
          }
        } else {
          simd::dot_rows(centred(view, storage_), places, weights, out);
        }
      },
      storage_.view);
  const double offset = intercept_.constant * weights[centre().size()];
  for (std::size_t index = 0; index < places.size(); ++index) out[index] += offset;
}

void Design::add_rows_inline(const Terms& terms, double* sums) const {
  std::visit(
      [&]<class View>(const View& view) {
        if constexpr (View::sparse) {
          for (std::size_t index = 0; index < terms.places.size(); ++index) {
            const double scale = terms.scales[index];
            view.for_each_stored(
                storage_.numbers[terms.places[index]],
                [&](std::size_t column, double value) { sums[column] += scale * value; });
          }
        } else {
          simd::add_rows(centred(view, storage_), terms.places, terms.scales.data(), sums);
        }
      },
      storage_.view);
  sums[centre().size()] +=
      intercept_.constant * std::reduce(terms.scales.begin(), terms.scales.end());
}

double Design::dot(std::size_t place, std::span<const double> weights) const {
  double product = 0;
  multiply_inline({&place, 1}, weights.data(), &product);
  return product;
}

void Design::add_row(std::size_t place, double scale, std::span<double> sums) const {
  add_rows_inline({{&place, 1}, {&scale, 1}}, sums.data());
}

void Design::multiply(RowList places, std::span<const double> weights,
                      std::span<double> out) const {
  const auto block = static_cast<std::size_t>(1 + (task_work / typical_cells_));
  parallel_blocks(places.size(), block, [&](std::size_t begin, std::size_t end) {
    context_->throw_if_cancelled();
    multiply_inline(places.subspan(begin, end - begin), weights.data(), out.data() + begin);
  });
}

void Design::add_rows(const Terms& terms, std::span<double> sums) const {
  add_in_parts(terms, typical_cells_, sums, *context_,
               [&](const Terms& some, double* out) { add_rows_inline(some, out); });
}

void Design::add_squares(const Terms& terms, std::span<double> sums) const {
  add_in_parts(terms, typical_cells_, sums, *context_, [&](const Terms& some, double* out) {
    for (std::size_t index = 0; index < some.places.size(); ++index) {
      const double scale = some.scales[index];
      for_each_cell(some.places[index], [&](std::size_t column, double value) {
        out[column] += scale * value * value;
      });
      out[centre().size()] += scale * intercept_.constant * intercept_.constant;
    }
  });
}

void Design::add_dense_outer_products(const Terms& terms, double* square) const {
  const std::size_t side = padded_side(columns());
  const std::size_t chunk = side > banded_side ? 256 : 64;
  const std::size_t band = side > banded_side ? 48 : side;
  Buffer<double> plain(chunk * side);
  Buffer<double> scaled(chunk * side);
  for (std::size_t first = 0; first < terms.places.size(); first += chunk) {
    context_->throw_if_cancelled();
    const std::size_t depth = std::min(chunk, terms.places.size() - first);
    parallel_blocks(depth, 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        double* own = plain.data() + (index * side);
        std::fill_n(own, side, 0);
        add_row(terms.places[first + index], 1, {own, side});
        std::transform(own, own + side, scaled.data() + (index * side),
                       [scale = terms.scales[first + index]](double cell) { return scale * cell; });
      }
    });
    parallel_blocks(side, band, [&](std::size_t begin, std::size_t end) {
      simd::add_outer_products({scaled.data(), plain.data(), depth, side}, 1, begin, end, square);
    });
  }
}

void Design::add_outer_products(const Terms& terms, std::span<double> square) const {
  const bool is_sparse =
      std::visit([]<class View>(const View&) { return View::sparse; }, storage_.view);
  if (!is_sparse && padded_side(columns()) > banded_side) {
    add_dense_outer_products(terms, square.data());
    return;
  }
  const double work = typical_cells_ * typical_cells_ / 2;
  add_in_parts(terms, work, square, *context_, [&](const Terms& some, double* out) {
    std::visit(
        [&]<class View>(const View& view) {
          if constexpr (View::sparse) {
            for (std::size_t index = 0; index < some.places.size(); ++index) {
              add_sparse_outer_product(view, storage_.numbers[some.places[index]],
                                       some.scales[index], intercept_.constant, out);
            }
          } else {
            add_dense_outer_products(some, out);
          }
        },
        storage_.view);
  });
}

}  // namespace hingewood::linear
