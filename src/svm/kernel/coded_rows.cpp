#include "svm/kernel/coded_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "data/rows_per_block.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::svm {
namespace {

using simd::RowFormat;

/// The factor on x . z in the link's argument.
double product_scale(const KernelFunction& kernel) {
  if (kernel.kind == Kernel::linear) return 1;
  return kernel.kind == Kernel::rbf ? 2 * kernel.gamma * std::numbers::log2e : kernel.gamma;
}

double product_shift(const KernelFunction& kernel) {
  return kernel.kind == Kernel::poly || kernel.kind == Kernel::sigmoid ? kernel.coef0 : 0;
}

int link_degree(const KernelFunction& kernel) {
  return kernel.kind == Kernel::poly ? kernel.degree : 1;
}

/// The largest norm that leaves room to square and sum kernel values.
template <class Real>
double safe_norm(const KernelFunction& kernel) {
  const double room = std::is_same_v<Real, float> ? 1e15 : 1e150;
  return std::pow(room, 1.0 / std::max(link_degree(kernel), 1)) - std::abs(product_shift(kernel));
}

/// Several running sums, because one would wait for each addition.
template <class Real>
double sum_of_squares(std::span<const Real> values) {
  std::array<double, 8> sums = {};
  std::size_t index = 0;
  for (; index + sums.size() <= values.size(); index += sums.size()) {
    for (std::size_t part = 0; part < sums.size(); ++part) {
      sums[part] += static_cast<double>(values[index + part]) * values[index + part];
    }
  }
  for (; index < values.size(); ++index)
    sums[0] += static_cast<double>(values[index]) * values[index];
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

template <class Real>
struct CodedRows<Real>::Source {
  const RowCoding* coding;
  const Matrix* matrix;
  RowList rows;
  double factor;  ///< On each cell, so that both sides of a product are coded alike.
};

template <class Real>
CodedRows<Real>::CodedRows(const RowCoding& coding, RowFormat format, const Matrix& matrix,
                           RowList rows, const Context& context)
    : width_(coding.width()),
      norm_limit_(safe_norm<Real>(coding.kernel())),
      norms_(rows.size()),
      offsets_(rows.size()) {
  const KernelFunction& kernel = coding.kernel();
  const Source source = {&coding, &matrix, rows, std::sqrt(product_scale(kernel))};
  const std::size_t depth = format == RowFormat::lattice ? block_count(width_, 2) : width_;
  if (format == RowFormat::dense) values_.reset(rows.size() * depth);
  if (format == RowFormat::sparse) starts_.assign(rows.size() + 1, 0);
  if (format == RowFormat::lattice) {
    steps_.reset(rows.size() * depth);
    step_norms_.reset(rows.size());
  }

  const std::size_t block =
      format == RowFormat::sparse ? 512 : std::min<std::size_t>(512, data::rows_per_block(width_));
  std::vector<std::vector<simd::Entry<Real>>> pieces(block_count(rows.size(), block));
  parallel_blocks(rows.size(), block, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    if (format == RowFormat::dense) simd::vectorised([&] { code_dense(source, begin, end); });
    if (format == RowFormat::lattice) simd::vectorised([&] { code_lattice(source, begin, end); });
    if (format == RowFormat::sparse) pieces[begin / block] = code_sparse(source, begin, end);
  });
  if (format == RowFormat::sparse) {
    std::partial_sum(starts_.data(), starts_.data() + starts_.size(), starts_.data());
    entries_.reset(starts_[rows.size()]);
    parallel_for(pieces.size(), [&](std::size_t piece) {
      std::ranges::copy(std::exchange(pieces[piece], {}), entries_.data() + starts_[piece * block]);
    });
  }

  for (double& norm : norms_) {
    if (std::isnan(norm)) norm = std::numeric_limits<double>::infinity();
    largest_norm_ = std::max(largest_norm_, norm);
  }
  const bool is_far = std::is_same_v<Real, double> && kernel.kind == Kernel::rbf &&
                      format == RowFormat::dense && largest_norm_ > far_norm;

  const double step = coding.lattice_step();
  view_ = {.format = is_far ? RowFormat::distances : format,
           .depth = depth,
           .values = values_.data(),
           .steps = steps_.data(),
           .entries = entries_.data(),
           .starts = starts_.data(),
           .offsets = offsets_.data(),
           .norms = step_norms_.data(),
           .link = kernel.kind,
           .degree = link_degree(kernel),
           .scale = static_cast<Real>(product_scale(kernel) * step * step / 2),
           .shift = static_cast<Real>(product_shift(kernel))};
}

/// `kept` is of the values as stored, so that a row is at no distance from itself.
template <class Real>
void CodedRows<Real>::set_norm(const Source& source, std::size_t row, double kept, double dropped) {
  const KernelFunction& kernel = source.coding->kernel();
  norms_[row] = kept + (source.factor * source.factor * dropped);
  const double offset = kernel.kind == Kernel::rbf ? -norms_[row] : product_shift(kernel);
  offsets_[row] = static_cast<Real>(offset / 2);
}

template <class Real>
void CodedRows<Real>::code_dense(const Source& source, std::size_t begin, std::size_t end) {
  for (std::size_t row = begin; row < end; ++row) {
    Real* out = values_.data() + (row * width_);
    if (source.matrix->is_sparse() || source.matrix->columns() != width_)
      std::fill_n(out, width_, Real{0});
    const double dropped = source.coding->for_each_centred(
        *source.matrix, source.rows[row],
        [out, factor = source.factor](std::size_t column, double cell) {
          out[column] = static_cast<Real>(factor * cell);
        });
    set_norm(source, row, sum_of_squares<Real>({out, width_}), dropped);
  }
}

template <class Real>
std::vector<simd::Entry<Real>> CodedRows<Real>::code_sparse(const Source& source, std::size_t begin,
                                                            std::size_t end) {
  std::vector<simd::Entry<Real>> entries;
  Buffer<simd::Entry<Real>> scratch(width_ + 1);
  for (std::size_t row = begin; row < end; ++row) {
    simd::Entry<Real>* next = scratch.data();
    const double dropped = source.coding->for_each_centred(
        *source.matrix, source.rows[row],
        [&next, factor = source.factor](std::size_t column, double cell) {
          *next = {static_cast<std::uint32_t>(column), static_cast<Real>(factor * cell)};
          next += cell != 0 ? 1 : 0;
        });
    double kept = 0;
    for (const auto* entry = scratch.data(); entry != next; ++entry) {
      kept += static_cast<double>(entry->value) * entry->value;
    }
    entries.insert(entries.end(), scratch.data(), next);
    starts_[row + 1] = next - scratch.data();
    set_norm(source, row, kept, dropped);
  }
  return entries;
}

template <class Real>
void CodedRows<Real>::code_lattice(const Source& source, std::size_t begin, std::size_t end) {
  // Below this, a squared distance fits in 32 bits and every step in 16.
  constexpr double largest_norm = 0x1p29 - 1;
  const double step = source.coding->lattice_step();
  const auto slack = static_cast<float>(source.coding->lattice_slack() / step);
  const std::size_t padded = round_up(width_, 2);
  std::vector<float> steps(padded);
  std::vector<std::int16_t> whole(padded);
  for (std::size_t row = begin; row < end; ++row) {
    std::ranges::fill(steps, 0.0F);
    const double dropped = source.coding->for_each_centred(
        *source.matrix, source.rows[row],
        [out = steps.data(), inverse = 1 / step](std::size_t column, double cell) {
          out[column] = static_cast<float>(cell * inverse);
        });
    std::int32_t off_lattice = 0;
    std::int32_t norm = 0;
    const bool small = dropped == 0 && sum_of_squares<float>(steps) < 0.99 * largest_norm;
    if (small) {
      for (std::size_t column = 0; column < padded; ++column) {
        const float rounded = (steps[column] + 0x1.8p23F) - 0x1.8p23F;
        off_lattice += std::abs(steps[column] - rounded) > slack ? 1 : 0;
        whole[column] = static_cast<std::int16_t>(rounded);
        norm += whole[column] * whole[column];
      }
    }
    std::memcpy(steps_.data() + (row * padded / 2), whole.data(), padded * sizeof(std::int16_t));
    step_norms_[row] = source.coding->kernel().kind == Kernel::rbf ? norm : 0;
    const double length = source.factor * step;
    norms_[row] = small && off_lattice == 0 ? norm * length * length
                                            : std::numeric_limits<double>::infinity();
  }
}

template class CodedRows<float>;
template class CodedRows<double>;

}  // namespace hingewood::svm
