#include "svm/kernel_predictor.hpp"

#include <mutex>
#include <numeric>
#include <optional>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "svm/expansion_evaluator.hpp"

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

/// x . z on the rows as they are, which is how the normals of `collapse` apply.
constexpr KernelFunction plain_product = {
    .kind = Kernel::poly, .gamma = 1, .degree = 1, .coef0 = 0};

}  // namespace

struct KernelPredictor::Layout {
  explicit Layout(const KernelSvm& svm)
      : is_linear(svm.kernel.kind == Kernel::linear),
        allows_single(!svm.needs_double && !is_linear),
        expansion(is_linear ? collapse(svm) : expand(svm)),
        coding(is_linear ? plain_product : svm.kernel, expansion.vectors,
               first_rows(expansion.vectors.rows())),
        intercepts(svm.intercepts) {}

  /// Each row takes the fastest format that holds it.
  void evaluate(const Matrix& matrix, std::vector<std::size_t> rows, std::span<double> out,
                const Context& context) const {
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
