#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/svm_params.hpp"

/// `params` has `n_landmarks` throughout.
namespace hingewood::svm {

struct Candidate {
  double key;
  std::size_t row;  ///< Counted through all parts.

  auto operator<=>(const Candidate&) const = default;
};

/// The rows that landmarks are chosen from, by rising key: a sample in proportion to weight.
/// A key depends only on the seed, the row's number and its weight, so the candidates of the
/// whole are the first `most_candidates` of those of its parts. `weights` may be empty.
std::vector<Candidate> draw_candidates(std::size_t rows, std::span<const double> weights,
                                       std::size_t first_row, const SvmParams& params);

std::size_t most_candidates(const SvmParams& params);

/// From the candidates' prepared rows, in their order. There are fewer than `n_landmarks` only if
/// there are no more distinct candidates. A k-means centre is a mean of `least_rows_in_mean` of
/// them or more.
Matrix choose_landmarks(const Matrix& candidates, const SvmParams& params, const Context& context);

/// Both steps, for rows in one place.
Matrix choose_landmarks(const Matrix& rows, std::span<const double> weights,
                        const SvmParams& params, const Context& context);

}  // namespace hingewood::svm
