#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "distributed/partition_plan.hpp"
#include "model/svm/background.hpp"
#include "svm/approximate/landmark_choice.hpp"
#include "svm/kernel/kernel_function.hpp"

/// What all the steps of an SVM on partitions share.
namespace hingewood::distributed {

/// Prepared rows that stand for the rest. Once it is a basis, `rows` are any landmarks, and the
/// background's rows are means.
struct Sample {
  svm::CellSpread spread;
  std::vector<svm::Candidate> candidates;  ///< For landmarks.
  Matrix rows;                             ///< Of the candidates, or those drawn for cells.
  model::RowPool background;
  std::uint64_t digest = 0;
  svm::CellTree tree = {{{}}};  ///< One cell, unless it is a basis with a `cell_size`.

  [[nodiscard]] KernelFunction kernel(const SvmParams& params) const {
    return svm::choose_kernel(params, rows.columns(), spread);
  }
};

Sample read_sample(std::string_view bytes);

/// Null for a linear SVM.
const SvmParams* kernel_params(const PartitionPlan& plan);

/// The sizes of the partitions before `end`, added up.
PartitionSize size_before(const PartitionPlan& plan, std::size_t end);

/// Throws unless the partition has the size that the plan knows.
void require_unchanged(const PartitionPlan& plan, const Examples& partition, std::size_t index);

Matrix prepare(const PartitionPlan& plan, const data::InputRows& input, const Context& context);

/// As `svm::fitting_weights`.
std::vector<double> fitting_weights(const PartitionPlan& plan, const Examples& partition);

}  // namespace hingewood::distributed
