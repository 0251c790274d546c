#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "forest/packed_forest.hpp"
#include "hingewood/tree_model.hpp"
#include "model/learner.hpp"

namespace hingewood {

/// The rows from `begin` up to `end` as trees read them: a block in place, and else a copy in which
/// a category is its code and an unseen one is missing.
Matrix tree_rows(const InputRows& input, std::size_t begin, std::size_t end,
                 const Context& context);

/// A fitted forest, or a single tree as a forest of one.
struct Forest {
  std::vector<Tree> trees;
  OutOfBagResults out_of_bag = {};
  /// Whether the parameters and `weightless_rows` give every tree's sample. A warm start on other
  /// rows or with another seed ends that.
  bool samples_known = true;
  std::vector<std::uint32_t> weightless_rows = {};  ///< Rising.
};

class TreePredictor final : public Predictor {
 public:
  /// It uses the caller's threads.
  TreePredictor(Forest forest, std::size_t columns, Voting voting);

  [[nodiscard]] std::size_t values_per_row() const override { return classes_; }
  [[nodiscard]] bool takes_raw_columns() const override { return true; }
  [[nodiscard]] bool has_probabilities() const override { return classes_ > 0; }
  [[nodiscard]] std::span<const Tree> trees() const override { return forest_.trees; }

  void predict(const Batch& batch, Decisions wanted, const Outputs& out,
               const Context& context) const override;
  void write(ByteWriter& out) const override;

  [[nodiscard]] const Forest& forest() const { return forest_; }
  [[nodiscard]] const PackedForest& packed() const { return packed_; }

 private:
  Forest forest_;
  std::size_t classes_;
  PackedForest packed_;
};

/// Throws `ParameterError` unless the model is a tree or a forest.
const TreePredictor& tree_predictor(const Model& model);

/// Reads what `TreePredictor::write` wrote.
Forest read_forest(ByteReader& in, const ModelShape& shape, std::size_t tree_count);

}  // namespace hingewood
