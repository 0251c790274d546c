#include "explain/swaps/swap_predictor.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "data/sparse_rows.hpp"
#include "explain/prepared.hpp"

namespace hingewood::explaining {
namespace {

/// The numbers that a batch of rows may hold.
constexpr std::size_t most_values = std::size_t{1} << 20;

/// Up to here, whole predictions by the packed trees beat following the paths that change.
constexpr std::size_t few_columns = 32;

template <class Value>
Matrix swapped_rows(const DenseView<Value>& view, const Swap& swap, RowList listed) {
  std::vector<Value> values(listed.size() * view.columns);
  Value* out = values.data();
  for (const std::size_t row : listed) {
    view.for_each_stored(row, [out](std::size_t column, Value value) { out[column] = value; });
    for (const Swap::Cell& cell : swap.own(row)) out[cell.column] = 0;
    for (const Swap::Cell& cell : swap.given(row))
      out[cell.column] = static_cast<Value>(cell.value);
    out += view.columns;
  }
  return Matrix::dense(std::move(values), listed.size(), view.columns);
}

template <class Value, class Index>
Matrix swapped_rows(const SparseView<Value, Index>& view, const Swap& swap, RowList listed) {
  data::SparseRows<Value> rows;
  for (const std::size_t row : listed) {
    view.for_each_stored(row, [&](std::size_t column, Value value) {
      if (column < swap.begin()) rows.add(column, value);
    });
    for (const Swap::Cell& cell : swap.given(row))
      rows.add(cell.column, static_cast<Value>(cell.value));
    view.for_each_stored(row, [&](std::size_t column, Value value) {
      if (column >= swap.end()) rows.add(column, value);
    });
    rows.end_row();
  }
  return std::move(rows).finish(view.columns);
}

/// Gives the model whole rows.
class RowEvaluator final : public SwapEvaluator {
 public:
  using Functions = std::function<void(const Matrix&, std::span<double>, const Context&)>;

  RowEvaluator(Functions functions, const Matrix& rows)
      : functions_(std::move(functions)), rows_(rows) {}

  void evaluate(const Swap& swap, RowList listed, std::span<double> out,
                const Context& context) const override {
    const std::size_t count = out.size() / listed.size();
    const std::size_t batch =
        std::max<std::size_t>(most_values / (1 + (rows_.stored_count() / rows_.rows())), 64);
    for (std::size_t first = 0; first < listed.size(); first += batch) {
      const RowList part = listed.subspan(first, std::min(batch, listed.size() - first));
      functions_(rows_.visit([&](const auto& view) { return swapped_rows(view, swap, part); }),
                 out.subspan(first * count, part.size() * count), context);
    }
  }

 private:
  Functions functions_;
  Matrix rows_;
};

/// Which columns have a cell that is not zero.
std::vector<bool> filled_columns(const Matrix& matrix) {
  std::vector<bool> filled(matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.for_each_stored(row, [&](std::size_t column, double value) {
      if (!filled[column] && value != 0) filled[column] = true;
    });
  }
  return filled;
}

}  // namespace

SwapPredictor::SwapPredictor(const Model& model, const data::InputRows& input, const Extras& extras,
                             const Context& context)
    : model_(&model),
      input_(&input),
      extras_(extras),
      matters_(model.schema().width),
      original_(model::allocate_predictions(model, input.rows(), extras)) {
  const std::vector<bool> read =
      model::visit_kind(model, [&](const auto& kind) { return prepare(kind, context); });
  if (!members_.empty()) return;
  const std::vector<bool> filled = filled_columns(rows_);
  for (std::size_t column = 0; column < owners_.size(); ++column) {
    if (read[column] && filled[column]) matters_[owners_[column]] = true;
  }
  const std::vector<std::size_t> all = first_rows(input.rows());
  update(Swap(rows_, 0, 1, all), all, original_, context);
}

std::vector<bool> SwapPredictor::prepare(const model::SvmModel& svm, const Context& context) {
  rows_ = prepared_rows(*model_, *input_, context);
  owners_ = raw_columns(model_->schema());
  functions_ = svm.values_per_row();
  // The pairs of many classes would need far more memory for their sums than the rows do.
  if (svm.is_linear() && functions_ <= std::max(model_->labels().size(), owners_.size())) {
    const Matrix weights = svm.weights();
    evaluator_ = linear_evaluator(weights, svm.intercepts(), rows_, context);
    return filled_columns(weights);
  }
  evaluator_ = std::make_unique<RowEvaluator>(
      std::bind_front(&model::SvmModel::decision_values, &svm), rows_);
  std::vector<bool> read(owners_.size(), true);
  return read;
}

std::vector<bool> SwapPredictor::prepare(const model::TreesModel& trees, const Context& context) {
  data::check_cells(*input_, true, context);
  rows_ = model::tree_rows(*input_, 0, input_->rows(), context);
  owners_ = first_rows(rows_.columns());
  functions_ = trees.values_per_row();
  // The paths take 16 bytes for each row and tree, which may be 64 MB or a few times the rows' own.
  const std::size_t count = trees.trees().size();
  const bool has_room = rows_.rows() * count <= 4 * most_values || count <= 2 * owners_.size();
  if (owners_.size() > few_columns && has_room) {
    evaluator_ = path_evaluator(trees, rows_, context);
  } else {
    evaluator_ = std::make_unique<RowEvaluator>(
        std::bind_front(&forest::PackedForest::predict, &trees.packed()), rows_);
  }
  std::vector<bool> read(owners_.size());
  for (const Tree& tree : trees.trees()) {
    for (const TreeNode& node : tree.nodes) {
      if (!node.is_leaf) read[node.column] = true;
    }
  }
  return read;
}

std::vector<bool> SwapPredictor::prepare(const model::BlendModel& blend, const Context& context) {
  members_ = model::averaged_members(*model_);
  std::vector<Predictions> parts;
  parts.reserve(members_.size());
  for (const auto& [weight, member] : members_) {
    const SwapPredictor& own = by_member_.emplace_back(
        member, *input_, Extras{.probabilities = blend.has_probabilities()}, context);
    parts.push_back(own.original());
    for (std::size_t column = 0; column < matters_.size(); ++column)
      matters_[column] = matters_[column] || own.matters(column);
  }
  original_ = blended(parts);
  return {};
}

Predictions SwapPredictor::blended(std::span<const Predictions> parts) const {
  Predictions mean =
      model::weighted_mean(std::get<model::BlendModel>(*model_->parts().fitted).weights(), parts);
  model_->parts().rule.apply(mean);
  model::undo_log(*model_, mean.values);
  return mean;
}

std::optional<Predictions> SwapPredictor::predict(std::size_t column, RowList donors,
                                                  const Context& context) const {
  if (!matters_[column]) return std::nullopt;
  if (!members_.empty()) {
    std::vector<Predictions> parts;
    parts.reserve(members_.size());
    for (const SwapPredictor& member : by_member_)
      parts.push_back(member.predict(column, donors, context).value_or(member.original()));
    return blended(parts);
  }
  const auto own = std::ranges::equal_range(owners_, column);
  const Swap swap(rows_, own.begin() - owners_.begin(), own.end() - owners_.begin(), donors);
  Predictions all = original_;
  if (!update(swap, swap.changed_rows(), all, context)) return std::nullopt;
  return all;
}

bool SwapPredictor::update(const Swap& swap, RowList listed, Predictions& all,
                           const Context& context) const {
  const std::size_t batch = std::max<std::size_t>(most_values / functions_, 64);
  bool has_changed = false;
  for (std::size_t first = 0; first < listed.size(); first += batch) {
    context.throw_if_cancelled();
    const RowList part = listed.subspan(first, std::min(batch, listed.size() - first));
    const Predictions found = predict_batch(swap, part, context);
    const auto scatter = [&](auto list) {
      const std::size_t width = (all.*list).size() / rows_.rows();
      auto next = (found.*list).begin();
      for (const std::size_t row : part) {
        for (auto& cell : std::span(all.*list).subspan(row * width, width)) {
          has_changed = has_changed || cell != *next;
          cell = *next++;
        }
      }
    };
    scatter(&Predictions::classes);
    scatter(&Predictions::values);
    scatter(&Predictions::decisions);
    scatter(&Predictions::probabilities);
  }
  return has_changed;
}

Predictions SwapPredictor::predict_batch(const Swap& swap, RowList listed,
                                         const Context& context) const {
  // Probabilities, where there are any, choose the class.
  const Extras scored =
      model::with_scores(*model_, {extras_.decisions, model_->has_probabilities()});
  Predictions found = model::allocate_predictions(*model_, listed.size(), scored);
  const auto compute = [&](std::span<double> values) {
    evaluator_->evaluate(swap, listed, values, context);
    const auto bad = std::ranges::find_if(values, [](double each) { return !std::isfinite(each); });
    if (bad == values.end()) return;
    fail("{}: the model's output overflows; check the row's units",
         input_->place(listed[static_cast<std::size_t>(bad - values.begin()) / functions_]));
  };
  model::visit_kind(
      *model_,
      [&](const model::SvmModel& svm) {
        svm.decide(listed.size(), compute, scored.decisions,
                   {found.classes, found.values, found.decisions, found.probabilities}, context);
      },
      [&](const model::TreesModel& trees) {
        std::vector<double> paths(trees.forest().isolation ? listed.size() : 0);
        std::span<double> means = found.values.empty() ? found.probabilities : found.values;
        if (means.empty()) means = paths;
        compute(means);
        trees.decide(means, {found.classes, found.values, found.decisions, found.probabilities});
      },
      [](const model::BlendModel&) {});
  model_->parts().rule.apply(found);
  model::undo_log(*model_, found.values);
  return found;
}

}  // namespace hingewood::explaining
