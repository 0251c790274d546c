#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "forest/leaf_targets.hpp"
#include "forest/packed_forest.hpp"
#include "hingewood/detail/summary.hpp"
#include "hingewood/tree_model.hpp"
#include "model/batch.hpp"
#include "model/file/bytes.hpp"
#include "model/file/model_shape.hpp"

namespace hingewood::model {

/// The rows from `begin` up to `end` as trees read them: a block in place, and else a copy in which
/// a category is its code and an unseen one is missing.
Matrix tree_rows(const data::InputRows& input, std::size_t begin, std::size_t end,
                 const Context& context);

/// A fitted forest, or a single tree as a forest of one.
struct Forest {
  std::vector<Tree> trees;
  OutOfBagResults out_of_bag = {};
  /// Whether the parameters and `weightless_rows` give every tree's sample. A warm start on other
  /// rows or with another seed ends that.
  bool samples_known = true;
  std::vector<std::uint32_t> weightless_rows = {};  ///< Rising.
  std::optional<Isolation> isolation = std::nullopt;
  std::optional<forest::LeafTargets> leaf_targets = std::nullopt;
};

/// A decision tree, a random forest or an isolation forest.
class TreesModel {
 public:
  /// It uses the caller's threads.
  TreesModel(Forest forest, std::size_t columns, std::optional<Voting> voting = std::nullopt);

  // See `FittedKind`.
  static constexpr bool takes_raw_columns = true;
  [[nodiscard]] std::size_t values_per_row() const { return outputs_; }
  [[nodiscard]] std::size_t decisions_per_row(Decisions /*wanted*/) const {
    return forest_.isolation ? 1 : 0;
  }
  [[nodiscard]] bool has_probabilities() const { return classes_ > 0; }
  [[nodiscard]] static std::span<const FitReport> reports() { return {}; }
  [[nodiscard]] static std::vector<Contrast> contrasts() { return {}; }
  [[nodiscard]] static double probability_of(double score) { return score; }
  [[nodiscard]] std::size_t operations_per_row() const { return trees().size() * (100 + outputs_); }
  void predict(const Batch& batch, Decisions wanted, const Outputs& out,
               const Context& context) const;
  [[nodiscard]] Summary summarise(const Model& model) const;
  void write(ByteWriter& out) const;

  /// Fills `out`, but for its probabilities, from the means over the trees of the rows' outputs.
  void decide(std::span<const double> means, const Outputs& out) const;

  [[nodiscard]] std::optional<Voting> voting() const { return voting_; }
  [[nodiscard]] bool is_forest() const { return voting_.has_value(); }
  [[nodiscard]] bool votes_hard() const { return voting_ == Voting::hard; }
  [[nodiscard]] std::span<const Tree> trees() const { return forest_.trees; }
  [[nodiscard]] const Forest& forest() const { return forest_; }
  [[nodiscard]] const forest::PackedForest& packed() const { return packed_; }

 private:
  Forest forest_;
  std::size_t classes_;  ///< Of the first target.
  std::size_t outputs_;
  std::optional<Voting> voting_;  ///< A single tree has none.
  forest::PackedForest packed_;
};

/// Throws `ParameterError` unless the model is a tree or a forest.
const TreesModel& trees_model(const Model& model);

/// Reads what `TreesModel::write` wrote.
Forest read_forest(ByteReader& in, const ModelShape& shape, std::size_t tree_count);

}  // namespace hingewood::model
