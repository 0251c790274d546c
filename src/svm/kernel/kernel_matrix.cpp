#include "svm/kernel/kernel_matrix.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "svm/kernel/kernel_cache.hpp"
#include "svm/kernel/training_kernel.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood::svm {

std::shared_ptr<const KernelMatrix> KernelMatrix::compute(const KernelFunction& function,
                                                          const Matrix& rows, double bytes,
                                                          const Context& context) {
  const std::size_t size = rows.rows();
  const std::size_t stride = round_up(size, simd::row_alignment);
  if (static_cast<double>(size) * static_cast<double>(stride) * sizeof(float) > bytes)
    return nullptr;
  const auto all = first_rows(size);
  const TrainingKernel kernel(function, rows, all, Precision::automatic, context);
  if (kernel.single() == nullptr || kernel.single()->cost() < cost_worth_caching) return nullptr;

  auto matrix = std::make_shared<KernelMatrix>();
  matrix->function_ = function;
  matrix->stride_ = stride;
  matrix->values_.reset(size * stride);
  symmetric_block(*kernel.single(), all, matrix->values_.data(), stride);
  return matrix;
}

void KernelMatrix::decision_values(const KernelSvm& svm, RowList rows,
                                   std::span<double> out) const {
  // By function, so that each sum stays in a register.
  const std::size_t functions = svm.intercepts.size();
  std::vector<std::vector<std::pair<std::size_t, double>>> terms(functions);
  for (const auto& term : expand(svm).terms)
    terms[term.function].emplace_back(svm.support[term.vector], term.weight);
  parallel_blocks(rows.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      const float* values = row(rows[place]);
      for (std::size_t function = 0; function < functions; ++function) {
        double sum = svm.intercepts[function];
        for (const auto& [column, weight] : terms[function]) sum += weight * values[column];
        out[(place * functions) + function] = sum;
      }
    }
  });
}

void StoredKernel::long_rows(RowList rows, RowList columns, std::span<float* const> out) const {
  const auto listed = gather(rows_, columns);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const float* values = matrix_->row(rows_[rows[row]]);
    std::ranges::transform(listed, out[row],
                           [values](std::size_t column) { return values[column]; });
  }
}

void StoredKernel::add_sums(RowList rows, RowList terms, std::span<const double> weights,
                            double* sums) const {
  const auto listed = gather(rows_, rows);
  // Several terms at once, which waits for as many cache misses at once.
  constexpr std::size_t group = 4;
  for (std::size_t first = 0; first < terms.size(); first += group) {
    std::array<const float*, group> values = {};
    std::array<double, group> factors = {};
    for (std::size_t part = 0; part < group; ++part) {
      const std::size_t term = std::min(first + part, terms.size() - 1);
      values[part] = matrix_->row(rows_[terms[term]]);
      factors[part] = first + part == term ? weights[term] : 0;
    }
    for (std::size_t place = 0; place < listed.size(); ++place) {
      double sum = sums[place];
      for (std::size_t part = 0; part < group; ++part)
        sum += factors[part] * values[part][listed[place]];
      sums[place] = sum;
    }
  }
}

}  // namespace hingewood::svm
