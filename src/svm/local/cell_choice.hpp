#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hingewood/svm_params.hpp"
#include "hingewood/task.hpp"
#include "svm/local/cell_tree.hpp"

/// `params` has a `cell_size` throughout.
namespace hingewood::svm {

/// Throws `ParameterError` for what cells cannot do.
void check_cell_params(const SvmParams& params, Task task);

/// `cell_size`, with "auto" settled.
double rows_per_cell(const SvmParams& params);

/// Whether so many rows are nearer to two cells than to one.
bool fills_two_cells(double rows, const SvmParams& params);

/// The rows that the cells are chosen from. Whether a row is drawn depends only on the seed, its
/// number from `first_row` on and its having weight, so parts can draw their own. `weights` may be
/// empty.
std::vector<std::size_t> draw_cell_sample(std::size_t rows, std::span<const double> weights,
                                          std::size_t first_row, const SvmParams& params);

/// Splits the prepared rows of that sample by two-means, again and again. It uses the caller's
/// threads.
CellTree choose_cells(const Matrix& sample, const SvmParams& params, const Context& context);

}  // namespace hingewood::svm
