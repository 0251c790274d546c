#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/examples.hpp"

/// The steps of a fit whose rows lie in partitions, for a scheduler to place on its workers. What
/// passes between steps is bytes or doubles, which only the same version of the library reads.
/// A step depends on its arguments alone, so one whose result is lost can be run again.
///
/// A partition is `Examples` with at least one row, from an array or a frame. It numbers its
/// classes as it likes, and may weigh nothing. Lists of results are in the order of the partitions.
namespace hingewood {

/// Throws `ParameterError` for what cannot be fitted on partitions.
void check_partitioned(const Params& params, Task task);

/// The columns, categories, statistics, classes and weights of a partition.
std::string summarise_partition(const Examples& partition, const Params& params,
                                const Context& context = {});

/// Merged summaries can be merged again. Throws if the partitions disagree about a column.
std::string merge_summaries(std::span<const std::string> summaries);

/// All of a model but its learner: the schema, the scaling and the class weights.
class PartitionPlan {
 public:
  struct Parts;

  /// `summary` covers every partition. A classifier keeps the order of `classes`, which needs no
  /// codes.
  PartitionPlan(std::string_view summary, const Params& params, const Classes& classes,
                const Context& context = {});

  /// For the library's own use.
  [[nodiscard]] const Parts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const Parts> parts_;
};

/// An SVM's first step: the few rows of partition `index` that may shape the cells, or become
/// landmarks or the background of explanations.
std::string sample_partition(const PartitionPlan& plan, const Examples& partition,
                             std::size_t index, const Context& context = {});
std::string merge_samples(const PartitionPlan& plan, std::span<const std::string> samples);

/// The kernel, the cells or landmarks and the background, from the sample of all partitions.
std::string choose_basis(const PartitionPlan& plan, std::string_view sample,
                         const Context& context = {});

/// With a `cell_size`: the partition's piece for each of so many groups of cells.
std::vector<std::string> route_partition(const PartitionPlan& plan, const Examples& partition,
                                         std::size_t index, std::string_view basis,
                                         std::size_t groups, const Context& context = {});

/// The machines of one group's cells, from every partition's piece for it, within `time_limit`.
std::string fit_group(const PartitionPlan& plan, std::string_view basis,
                      std::span<const std::string> pieces, std::size_t group, std::size_t groups,
                      double time_limit, const Context& context = {});

/// The model of all the fitted groups, which does not depend on how many there are.
Model join_groups(const PartitionPlan& plan, std::string_view basis,
                  std::span<const std::string> groups, const Context& context = {});

/// A partition as a linear or landmark SVM takes it. The memory that its features view must outlive
/// it.
class SvmPartition {
 public:
  /// It takes `cache_share` of `cache_size` for kernel values, which changes no result.
  SvmPartition(const PartitionPlan& plan, const Examples& partition, std::size_t index,
               std::string_view basis, double cache_share, const Context& context = {});

  [[nodiscard]] std::vector<double> answer(std::span<const double> question,
                                           const Context& context = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The solver, which holds no rows:
///
///   while (!fit.is_done()) fit.tell(the sum of every partition's answer(fit.question()));
class SvmRounds {
 public:
  /// `warm_start` may be null. Of the context it keeps only the thread count.
  SvmRounds(const PartitionPlan& plan, std::string_view basis, const Model* warm_start,
            const Context& context = {});

  [[nodiscard]] bool is_done() const;
  [[nodiscard]] double progress() const;
  [[nodiscard]] std::vector<double> question() const;
  void tell(std::span<const double> answers);

  /// Call it once, when done. It warns if the fit did not converge.
  [[nodiscard]] Model finish(const Context& context = {});

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The trees of a forest from number `begin` up to `end`, grown on any of the summarised rows.
std::string grow_trees(const PartitionPlan& plan, const Examples& rows, std::size_t begin,
                       std::size_t end, const Context& context = {});

/// The forest of consecutive ranges of trees. If each grew on the `whole` of the rows, pass those,
/// and the model is that of `train`. With null it has no out-of-bag results and no known samples.
Model join_trees(const PartitionPlan& plan, std::span<const std::string> ranges,
                 const Examples* whole, const Context& context = {});

}  // namespace hingewood
