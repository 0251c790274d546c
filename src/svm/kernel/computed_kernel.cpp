#include "svm/kernel/computed_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/transpose.hpp"
#include "svm/kernel/scaled_weights.hpp"

namespace hingewood::svm {
namespace {

/// The link, in vector multiplications.
constexpr double link_cost = 9;
/// About 25 microseconds, in lanes times multiplications. Less is not worth a second thread.
constexpr double task_cost = 1e6;

}  // namespace

template <class Real>
ComputedKernel<Real>::ComputedKernel(const RowCoding& coding, simd::RowFormat format,
                                     const Matrix& matrix, RowList rows, const Context& context)
    : rows_(coding, format, matrix, rows, context),
      kernels_(&simd::tile_kernels<Real>()),
      context_(&context),
      function_(coding.kernel()),
      cost_(coding.cost(format) + link_cost) {}

template <class Real>
std::size_t ComputedKernel<Real>::panel_rows() const {
  // A panel of wide sparse rows is mostly zeros, and a full one outgrows the second-level cache.
  const bool is_wide = rows_.view().format == simd::RowFormat::sparse && rows_.width() > 4096;
  return kernels_->panel_width() / (is_wide ? 2 : 1);
}

template <class Real>
template <class Visit>
void ComputedKernel<Real>::sweep(std::size_t many, RowList few, const Visit& visit) const {
  if (many == 0) return;
  const std::size_t width = panel_rows();
  // As many panels at once as the second-level cache holds.
  const auto panels_at_once = static_cast<std::size_t>(std::clamp(1000 / cost_, 1.0, 16.0));
  std::vector<PackedPanel<Real>> panels(std::min(panels_at_once, block_count(few.size(), width)));
  for (std::size_t first = 0; first < few.size(); first += panels_at_once * width) {
    const std::size_t count = std::min(panels_at_once * width, few.size() - first);
    const std::size_t used = block_count(count, width);
    for (std::size_t panel = 0; panel < used; ++panel) {
      const std::size_t start = panel * width;
      panels[panel].pack(rows_, few.subspan(first + start, std::min(width, count - start)),
                         *kernels_);
    }
    // Long enough to pay for bringing each panel into the first-level cache.
    const auto worthwhile =
        static_cast<std::size_t>(task_cost / (cost_ * static_cast<double>(count)));
    const std::size_t block = round_up(std::max<std::size_t>(worthwhile, 96), simd::term_chunk);
    parallel_blocks(many, block, [&](std::size_t begin, std::size_t end) {
      context_->throw_if_cancelled();
      for (std::size_t panel = 0; panel < used; ++panel) {
        visit(panels[panel].view(), first + (panel * width), begin, end);
      }
    });
  }
}

template <class Real>
void ComputedKernel<Real>::block(RowList rows, RowList columns, Real* out,
                                 std::size_t stride) const {
  sweep(rows.size(), columns,
        [&](const simd::Panel<Real>& panel, std::size_t first, std::size_t begin, std::size_t end) {
          kernels_->block(rows_.view(), rows.subspan(begin, end - begin), panel,
                          out + (begin * stride) + first, stride);
        });
}

template <class Real>
void ComputedKernel<Real>::long_rows(RowList rows, RowList columns,
                                     std::span<Real* const> out) const {
  const std::size_t width = panel_rows();
  sweep(columns.size(), rows,
        [&](const simd::Panel<Real>& panel, std::size_t first, std::size_t begin, std::size_t end) {
          Buffer<Real> tile((end - begin) * width);
          kernels_->block(rows_.view(), columns.subspan(begin, end - begin), panel, tile.data(),
                          width);
          transpose(end - begin, std::min(width, rows.size() - first), lines_at(tile.data(), width),
                    [to = &out[first], begin](std::size_t lane) { return to[lane] + begin; });
        });
}

template <class Real>
void ComputedKernel<Real>::add_sums(RowList rows, RowList terms, std::span<const double> weights,
                                    double* sums) const {
  const ScaledWeights<Real> scaled(weights, round_up(terms.size(), kernels_->panel_width()));
  sweep(rows.size(), terms,
        [&](const simd::Panel<Real>& panel, std::size_t first, std::size_t begin, std::size_t end) {
          kernels_->row_sums(rows_.view(), rows.subspan(begin, end - begin), panel,
                             scaled.values.data() + first, scaled.scale, sums + begin);
        });
}

template <class Real>
double ComputedKernel<Real>::length(std::size_t row) const {
  if (function_.kind == Kernel::linear) return std::sqrt(rows_.norm(row));
  if (function_.kind != Kernel::poly) return 1;
  return std::pow(rows_.norm(row) + std::abs(function_.coef0), function_.degree / 2.0);
}

template <class Real>
double ComputedKernel<Real>::roundings() const {
  if (function_.kind == Kernel::linear) return 2;
  if (function_.kind == Kernel::poly) return 1.0 + function_.degree;
  // The argument of the link is a difference of norms, unless the distance itself is summed.
  const simd::RowFormat format = rows_.view().format;
  const bool cancels = format == simd::RowFormat::dense || format == simd::RowFormat::sparse ||
                       function_.kind == Kernel::sigmoid;
  return 2 + (cancels ? rows_.largest_norm() : 0);
}

template class ComputedKernel<float>;
template class ComputedKernel<double>;

void LinearKernel::add_sums(RowList rows, RowList terms, std::span<const double> weights,
                            double* sums) const {
  const simd::Rows<double>& coded = this->rows().view();
  const bool sparse = coded.format == simd::RowFormat::sparse;
  std::vector<double> normal(coded.depth);
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const double weight = weights[term];
    if (sparse) {
      for (const auto& [column, value] : coded.entries_of(terms[term]))
        normal[column] += weight * value;
    } else {
      const double* cells = coded.values + (terms[term] * coded.depth);
      for (std::size_t column = 0; column < normal.size(); ++column)
        normal[column] += weight * cells[column];
    }
  }
  parallel_blocks(rows.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      double sum = 0;
      if (sparse) {
        for (const auto& [column, value] : coded.entries_of(rows[place]))
          sum += normal[column] * value;
      } else {
        sum = std::transform_reduce(normal.begin(), normal.end(),
                                    coded.values + (rows[place] * coded.depth), 0.0);
      }
      sums[place] += sum;
    }
  });
}

}  // namespace hingewood::svm
