#include "svm/kernel_predictor.hpp"

#include <mutex>
#include <numeric>
#include <optional>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "svm/expansion_evaluator.hpp"
#include "svm/kernel_function.hpp"

namespace hingewood {
namespace {

/// An evaluator that is built when a row first needs it.
template <class Real>
class LazyEvaluator {
 public:
  const ExpansionEvaluator<Real>& get(const Expansion& expansion, const RowCoding& coding,
                                      simd::RowFormat format) const {
    std::call_once(built_, [&] { evaluator_.emplace(expansion, coding, format); });
    return *evaluator_;
  }

 private:
  mutable std::once_flag built_;
  mutable std::optional<ExpansionEvaluator<Real>> evaluator_;
};

/// The rows hold the kernel values themselves.
void sum_precomputed(RowList support, std::span<const double> intercepts,
                     const Expansion& expansion, const Matrix& matrix, RowList rows,
                     std::span<double> out) {
  std::vector<double> cells(matrix.columns());
  for (const std::size_t row : rows) {
    matrix.read_row(row, cells);
    const auto values = out.subspan(row * intercepts.size(), intercepts.size());
    std::ranges::copy(intercepts, values.begin());
    for (const auto& term : expansion.terms)
      values[term.function] += term.weight * cells[support[term.vector]];
  }
}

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

  /// Each row takes the fastest format that holds it.
  void evaluate(const Matrix& matrix, std::vector<std::size_t> rows, std::span<double> out,
                const Context& context) const {
    if (coding.kernel().kind == Kernel::precomputed) {
      sum_precomputed(support, intercepts, expansion, matrix, rows, out);
      return;
    }
    const auto offer = [&](const auto& evaluator, simd::RowFormat format) {
      if (rows.empty()) return;
      rows =
          evaluator.get(expansion, coding, format).evaluate(matrix, rows, intercepts, out, context);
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
  constexpr std::size_t block = 128;
  const auto evaluate = [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> listed(end - begin);
    std::iota(listed.begin(), listed.end(), begin);
    layout_->evaluate(rows, std::move(listed), out, context);
  };
  with_threads(context, [&] { parallel_blocks(rows.rows(), block, evaluate); });
}

}  // namespace hingewood
