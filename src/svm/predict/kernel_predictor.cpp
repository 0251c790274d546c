#include "svm/predict/kernel_predictor.hpp"

#include <mutex>
#include <numeric>
#include <optional>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/predict/expansion_evaluator.hpp"

namespace hingewood::svm {
namespace {

/// An evaluator that is built when a row first needs it.
template <class Real>
struct LazyEvaluator {
  mutable std::once_flag built;
  mutable std::optional<ExpansionEvaluator<Real>> evaluator;
};

}  // namespace

struct KernelPredictor::Layout {
  explicit Layout(const KernelSvm& svm)
      : is_linear(svm.kernel.kind == Kernel::linear),
        allows_single(!svm.needs_double && !is_linear),
        expansion(is_linear ? collapse(svm) : expand(svm)),
        coding(is_linear ? plain_product : svm.kernel, expansion.vectors,
               first_rows(expansion.vectors.rows())),
        support(svm.support),
        intercepts(svm.intercepts) {}

  /// The rows hold the kernel values themselves.
  void sum_precomputed(const Matrix& matrix, RowList rows, std::span<double> out) const {
    std::vector<double> cells(matrix.columns());
    for (const std::size_t row : rows) {
      matrix.read_row(row, cells);
      const auto values = out.subspan(row * intercepts.size(), intercepts.size());
      std::ranges::copy(intercepts, values.begin());
      for (const auto& term : expansion.terms)
        values[term.function] += term.weight * cells[support[term.vector]];
    }
  }

  /// Each row takes the fastest format that holds it.
  void evaluate(const Matrix& matrix, std::vector<std::size_t> rows, std::span<double> out,
                const Context& context) const {
    if (coding.kernel().kind == Kernel::precomputed) {
      sum_precomputed(matrix, rows, out);
      return;
    }
    const auto offer = [&](const auto& lazy, simd::RowFormat format) {
      if (rows.empty()) return;
      std::call_once(lazy.built, [&] { lazy.evaluator.emplace(expansion, coding, format); });
      rows = lazy.evaluator->evaluate(matrix, rows, intercepts, out, context);
    };
    if (allows_single && coding.lattice_step() > 0) offer(on_lattice, simd::RowFormat::lattice);
    if (allows_single) offer(in_single, coding.format());
    offer(in_double, coding.format());
    if (!rows.empty()) {
      fail(
          "the kernel overflows on a row, whose values are far beyond those of the training "
          "rows; check its units");
    }
  }

  bool is_linear;
  bool allows_single;
  Expansion expansion;
  RowCoding coding;
  std::vector<std::size_t> support;
  std::vector<double> intercepts;
  LazyEvaluator<float> on_lattice;
  LazyEvaluator<float> in_single;
  LazyEvaluator<double> in_double;
};

KernelPredictor::KernelPredictor(const KernelSvm& svm)
    : layout_(std::make_shared<const Layout>(svm)) {}

void KernelPredictor::decision_values(const Matrix& rows, std::span<double> out,
                                      const Context& context) const {
  // A block is copied, and wide rows are often too few to share out in long blocks.
  const std::size_t block = !rows.is_sparse() && rows.columns() > 4096 ? 32 : 128;
  const auto evaluate = [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> listed(end - begin);
    std::iota(listed.begin(), listed.end(), begin);
    layout_->evaluate(rows, std::move(listed), out, context);
  };
  with_threads(context, [&] { parallel_blocks(rows.rows(), block, evaluate); });
}

}  // namespace hingewood::svm
