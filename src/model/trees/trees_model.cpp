#include "model/trees/trees_model.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "core/parallel.hpp"
#include "data/rows_per_block.hpp"
#include "data/schema.hpp"
#include "model/parts.hpp"
#include "model/trees/leaf_targets_bytes.hpp"
#include "model/trees/tree_bytes.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::model {
namespace {

constexpr std::string_view trees_tag = "TREE";
constexpr std::string_view curve_tag = "OOBC";
constexpr std::string_view bags_tag = "BAGS";
constexpr std::string_view isolation_tag = "ISOL";
constexpr std::string_view proof_tag = "OPTI";
constexpr std::string_view targets_tag = "QUAN";

/// Whatever prints a split looks its categories up in the schema.
bool suits_schema(const Tree& tree, const Schema& schema) {
  return std::ranges::all_of(tree.nodes, [&](const TreeNode& node) {
    if (node.is_leaf) return true;
    if (node.on_categories != data::is_categorical(schema, node.column)) return false;
    return !node.on_categories ||
           std::ranges::all_of(tree.listed_categories(node), [&](std::uint32_t code) {
             return code < schema.features[node.column].categories.size();
           });
  });
}

}  // namespace

Matrix tree_rows(const data::InputRows& input, std::size_t begin, std::size_t end,
                 const Context& context) {
  if (input.block() != nullptr) return input.block()->slice(begin, end);
  const Schema& schema = input.schema();
  const auto cells = std::make_shared<Buffer<double>>((end - begin) * schema.width);
  input.visit([&](const auto& view) {
    parallel_blocks(
        end - begin, data::rows_per_block(schema.width), [&](std::size_t from, std::size_t to) {
          context.throw_if_cancelled();
          for (std::size_t row = from; row < to; ++row) {
            double* out = cells->data() + (row * schema.width);
            view.for_each_stored(begin + row, [&](std::size_t column, double value) {
              const bool unseen =
                  value == data::InputRows::unseen && data::is_categorical(schema, column);
              out[column] = unseen ? std::numeric_limits<double>::quiet_NaN() : value;
            });
          }
        });
  });
  return Matrix(DenseView<double>{cells->data(), end - begin, schema.width}, cells);
}

TreesModel::TreesModel(Forest forest, std::size_t columns, std::optional<Voting> voting)
    : forest_(std::move(forest)),
      classes_(forest_.trees.front().class_count),
      outputs_(forest_.trees.front().outputs()),
      voting_(voting),
      packed_(forest_.trees, columns, voting.value_or(Voting::soft)) {}

Summary TreesModel::summarise(const Model& /*model*/) const {
  TreesSummary own = {
      .count = trees().size(), .out_of_bag = &forest_.out_of_bag, .is_single = !is_forest()};
  for (const Tree& tree : trees()) own.leaves += tree.leaves.size();
  if (!is_forest()) {
    own.depth = node_statistics(trees().front()).depth;
    own.ccp_alpha = trees().front().ccp_alpha;
    own.proof = trees().front().proof;
  }
  return {.title = forest_.isolation ? "Isolation forest"
                   : is_forest()     ? "Random forest"
                                     : "Decision tree",
          .trees = own,
          .has_rules = !is_forest()};
}

void TreesModel::predict(const Batch& batch, Decisions /*wanted*/, const Outputs& out,
                         const Context& context) const {
  const Matrix rows = tree_rows(*batch.input, batch.begin, batch.end, context);
  if (classes_ == outputs_ && out.probabilities.empty()) {
    packed_.classify(rows, out.classes, context);
    return;
  }
  std::span<double> means = out.values.empty() ? out.probabilities : out.values;
  Buffer<double> room(means.empty() ? batch.rows() * outputs_ : 0);
  if (means.empty()) means = {room.data(), room.size()};
  packed_.predict(rows, means, context);
  decide(means, out);
}

void TreesModel::decide(std::span<const double> means, const Outputs& out) const {
  if (out.classes.empty()) return;
  const bool has_one_target = classes_ == outputs_;
  const auto targets =
      has_one_target ? std::vector<const Tree*>() : tree::targets_of(trees().front());
  parallel_blocks(means.size() / outputs_, 4096, [&](std::size_t begin, std::size_t end) {
    if (has_one_target) {
      forest::choose_classes(means.subspan(begin * classes_, (end - begin) * classes_),
                             out.classes.subspan(begin, end - begin));
      return;
    }
    for (std::size_t row = begin; row < end; ++row) {
      if (forest_.isolation) {
        const double decision = forest_.isolation->decision(means[row]);
        out.classes[row] = decision >= 0 ? 1 : 0;
        if (!out.decisions.empty()) out.decisions[row] = decision;
        continue;
      }
      for (std::size_t target = 0, first = 0; target < targets.size();
           first += targets[target++]->class_count) {
        const auto own = means.subspan((row * outputs_) + first, targets[target]->class_count);
        out.classes[(row * targets.size()) + target] =
            static_cast<std::int32_t>(first + argmax(own));
      }
    }
  });
}

void TreesModel::write(ByteWriter& out) const {
  out.section(trees_tag, [&] {
    out.number(forest_.trees.size());
    for (const Tree& tree : forest_.trees) write_tree(out, tree);
  });
  out.section(bags_tag, [&] {
    out.flag(forest_.samples_known);
    out.array<std::uint32_t>(forest_.weightless_rows);
    out.flag(forest_.out_of_bag.score.has_value());
    out.number(forest_.out_of_bag.score.value_or(0));
    out.array<double>(forest_.out_of_bag.importances);
  });
  if (const auto& proof = forest_.trees.front().proof) {
    out.section(proof_tag, [&] {
      out.number(proof->objective);
      out.number(proof->lower_bound);
      out.array<std::size_t>(proof->restricted_columns);
    });
  }
  if (const auto& isolation = forest_.isolation) {
    out.section(isolation_tag, [&] {
      out.number(isolation->sample_size);
      out.number(isolation->offset);
    });
  }
  if (const auto& kept = forest_.leaf_targets)
    out.section(targets_tag, [&] { write_leaf_targets(out, *kept); });
  if (forest_.out_of_bag.curve.empty()) return;
  out.section(curve_tag, [&] {
    out.number(forest_.out_of_bag.curve.size());
    for (const OutOfBagStep& step : forest_.out_of_bag.curve) {
      out.number(step.trees);
      out.number(step.error);
    }
  });
}

Forest read_forest(ByteReader& in, const ModelShape& shape, std::size_t tree_count) {
  const Schema& schema = *shape.schema;
  in.require(schema.width <= TreeNode::most_columns, "the columns do not suit trees");
  std::vector<std::size_t> classes(shape.targets.size());
  std::ranges::transform(shape.targets, classes.begin(), &TargetInfo::classes);
  if (classes.empty()) classes = {shape.task == Task::classify ? shape.classes : 0};
  Forest forest;
  in.section(trees_tag, [&](ByteReader& part) {
    part.require(part.count(1) == tree_count, "the number of trees is wrong");
    while (forest.trees.size() < tree_count) {
      forest.trees.push_back(read_tree(part, schema.width, classes));
      part.require(suits_schema(forest.trees.back(), schema), "a split does not suit its column");
    }
  });
  in.section(bags_tag, [&](ByteReader& part) {
    forest.samples_known = part.flag();
    forest.weightless_rows = part.array<std::uint32_t>();
    const auto& rows = forest.weightless_rows;
    part.require(rows.size() < shape.training_rows &&
                     shape.training_rows <= std::numeric_limits<std::uint32_t>::max() &&
                     std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end() &&
                     (rows.empty() || rows.back() < shape.training_rows),
                 "the rows without weight are wrong");
    const bool scored = part.flag();
    const auto score = part.number<double>();
    if (scored) forest.out_of_bag.score = score;
    forest.out_of_bag.importances = part.array<double>();
    const std::size_t count = forest.out_of_bag.importances.size();
    part.require(count == 0 || count == schema.width, "the importances have the wrong width");
  });
  if (tree_count == 1 && in.is_at(proof_tag)) {
    in.section(proof_tag, [&](ByteReader& part) {
      const TreeProof proof = {part.number<double>(), part.number<double>(),
                               part.array<std::size_t>()};
      part.require(
          proof.lower_bound >= 0 && proof.lower_bound <= proof.objective &&
              std::ranges::all_of(proof.restricted_columns,
                                  [&](std::size_t column) { return column < schema.width; }),
          "the proof is out of range");
      forest.trees.front().proof = proof;
    });
  }
  if (shape.task == Task::outliers) {
    in.section(isolation_tag, [&](ByteReader& part) {
      const Isolation own = {part.number<std::size_t>(), part.number<double>()};
      part.require(own.sample_size > 0 && own.offset >= -1 && own.offset <= 0,
                   "the offset is wrong");
      forest.isolation = own;
    });
  }
  if (shape.task == Task::regress && shape.targets.empty() && in.is_at(targets_tag)) {
    in.section(targets_tag, [&](ByteReader& part) {
      forest.leaf_targets = read_leaf_targets(part, forest.trees);
    });
  }
  if (!in.is_at(curve_tag)) return forest;
  in.section(curve_tag, [&](ByteReader& part) {
    forest.out_of_bag.curve.resize(part.count(sizeof(OutOfBagStep)));
    std::size_t earlier = 0;
    for (OutOfBagStep& step : forest.out_of_bag.curve) {
      step = {part.number<std::size_t>(), part.number<double>()};
      part.require(step.trees > earlier && step.trees <= tree_count && step.error >= 0,
                   "the out-of-bag curve is wrong");
      earlier = step.trees;
    }
  });
  return forest;
}

const TreesModel& trees_model(const Model& model) {
  const auto* trees = std::get_if<TreesModel>(model.parts().fitted.get());
  if (trees == nullptr) {
    fail<ParameterError>("the {} model has no trees; train a tree or a forest",
                         model_name(model.params()));
  }
  return *trees;
}

}  // namespace hingewood::model
