#include "svm/predict/expansion_evaluator.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "svm/kernel/packed_panel.hpp"
#include "svm/kernel/scaled_weights.hpp"

namespace hingewood::svm {

template <class Real>
ExpansionEvaluator<Real>::ExpansionEvaluator(const Expansion& expansion, const RowCoding& coding,
                                             simd::RowFormat format)
    : coding_(&coding),
      format_(format),
      kernels_(&simd::tile_kernels<Real>()),
      vectors_(coding, format, expansion.vectors, first_rows(expansion.vectors.rows()), Context()),
      chunk_runs_(block_count(vectors_.size(), simd::term_chunk)) {
  auto terms = expansion.terms;
  const auto run_of = [](const Expansion::Term& term) {
    return std::pair(term.vector / simd::term_chunk, term.function);
  };
  std::ranges::stable_sort(terms, {}, run_of);
  std::vector<double> weights(terms.size());
  std::ranges::transform(terms, weights.begin(), &Expansion::Term::weight);
  const ScaledWeights<Real> scaled(weights, weights.size());
  scale_ = scaled.scale;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const auto& term = terms[index];
    if (index == 0 || run_of(term) != run_of(terms[index - 1])) {
      runs_.push_back({.sum = term.function, .terms = 0});
      ++chunk_runs_[term.vector / simd::term_chunk];
    }
    ++runs_.back().terms;
    terms_.push_back(
        {static_cast<std::uint32_t>(term.vector % simd::term_chunk), scaled.values[index]});
  }
}

template <class Real>
std::vector<std::size_t> ExpansionEvaluator<Real>::evaluate(const Matrix& matrix, RowList rows,
                                                            std::span<const double> intercepts,
                                                            std::span<double> out,
                                                            const Context& context) const {
  if (!vectors_.holds_all()) return {rows.begin(), rows.end()};
  const CodedRows<Real> coded(*coding_, format_, matrix, rows, context);
  std::vector<std::size_t> held;
  std::vector<std::size_t> others;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (coded.holds(index)) {
      held.push_back(index);
    } else {
      others.push_back(rows[index]);
    }
  }
  const simd::Terms<Real> terms = {vectors_.size(), chunk_runs_.data(), runs_.data(),
                                   terms_.data()};
  const std::size_t width = kernels_->panel_width();
  const std::size_t functions = intercepts.size();
  PackedPanel<Real> panel;
  Buffer<double> sums;
  for (std::size_t first = 0; first < held.size(); first += width) {
    context.throw_if_cancelled();
    const RowList picks = RowList(held).subspan(first, std::min(width, held.size() - first));
    panel.pack(coded, picks, *kernels_);
    sums.assign(functions * width, 0);
    kernels_->panel_sums(vectors_.view(), terms, panel.view(), sums.data());
    // In strips, so that the sums of thousands of pairs are turned within the cache.
    constexpr std::size_t strip = 64;
    for (std::size_t begin = 0; begin < functions; begin += strip) {
      const std::size_t end = std::min(begin + strip, functions);
      for (std::size_t lane = 0; lane < picks.size(); ++lane) {
        double* values = &out[rows[picks[lane]] * functions];
        for (std::size_t function = begin; function < end; ++function)
          values[function] = (scale_ * sums[(function * width) + lane]) + intercepts[function];
      }
    }
  }
  return others;
}

template class ExpansionEvaluator<float>;
template class ExpansionEvaluator<double>;

}  // namespace hingewood::svm
