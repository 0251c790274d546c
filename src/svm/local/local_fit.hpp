#pragma once

#include <span>
#include <vector>

#include "data/targets.hpp"
#include "svm/local/local_svm.hpp"

/// `params` has a `cell_size` throughout.
namespace hingewood::svm {

/// Each row's weight times its class's, or nothing if all are 1.
std::vector<double> fitting_weights(const data::Targets& targets,
                                    std::span<const double> class_weights);

/// A machine for each of the `cells`, from `targets` whose weights include the class weights.
/// `starts` has an earlier machine for each, or is empty. It warns once of each thing it finds.
std::vector<CellMachine> fit_cells(const Matrix& rows, const data::Targets& targets,
                                   std::span<CellRows> cells, const KernelFunction& kernel,
                                   const SvmParams& params, std::span<const CellMachine> starts,
                                   const Context& context);

/// Each cell's functions together.
std::vector<FitReport> cell_reports(std::span<const CellMachine> cells);

/// Warns, with the worst gap, if a limit or the precision stopped any cell short of `tol`.
void warn_of_unfinished_cells(std::span<const CellMachine> cells, const Context& context);

/// Chooses the cells and fits them, for rows in one place. `start` may be null.
LocalSvm fit_local_svm(const Matrix& rows, const data::Targets& targets, const SvmParams& params,
                       const LocalSvm* start, const Context& context);

}  // namespace hingewood::svm
