// A linear model gives a label inside a polyhedron, so the least change is an integer programme
// (Ustun, Spangher and Liu, 2019). It is solved by branch and bound, for one column, then two, ...

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

#include "explain/counterfactual/dual_simplex.hpp"
#include "explain/counterfactual/what_if.hpp"
#include "hingewood/equation.hpp"
#include "model/parts.hpp"

namespace hingewood::explaining {
namespace {

/// What stands for the cell in the equations.
double filled(const WhatIf& question, std::size_t column) {
  const double cell = question.cell(column);
  if (!std::isnan(cell)) return cell;
  if (question.domains[column].is_numeric) return question.model->parts().preparation.fills[column];
  return question.model->schema().features[column].categories.front().empty() ? 0 : -1;
}

/// One way to change a column: to a category, or up or down through the multiples of its step.
/// Its variable is the share that it goes of the way from the cell to its `end`.
struct Move {
  std::size_t column;
  const Domain* domain;
  double cell;
  double end;
  double first;  ///< The nearest value that it may take.

  [[nodiscard]] double share_at(double value) const {
    return domain->is_numeric ? (value - cell) / (end - cell) : 1;
  }

  /// The value that it may take at the share or next beyond it, or else so many steps before that.
  [[nodiscard]] double value_at(double share, double back = 0) const {
    if (!domain->is_numeric) return end;
    const double side = end > cell ? 1 : -1;
    const double count = std::ceil((side * std::lerp(cell, end, share) / domain->step) - 1e-6);
    return domain->multiple(side * (count - back));
  }
};

std::vector<Move> moves_of(const WhatIf& question) {
  std::vector<Move> moves;
  for (std::size_t column = 0; column < question.domains.size(); ++column) {
    const Domain& domain = question.domains[column];
    const double cell = filled(question, column);
    if (domain.is_fixed) continue;
    for (const double code : domain.categories) {
      if (code != cell) moves.push_back({column, &domain, cell, code, code});
    }
    if (!domain.is_numeric) continue;
    const double low = domain.multiple(-domain.count_up_to(-domain.low));
    const double high = domain.multiple(domain.count_up_to(domain.high));
    const double above = std::max(domain.multiple(domain.count_above(cell)), low);
    const double below = std::min(domain.multiple(-domain.count_above(-cell)), high);
    if (cell < above && above <= high) moves.push_back({column, &domain, cell, high, above});
    if (cell > below && below >= low) moves.push_back({column, &domain, cell, low, below});
  }
  return moves;
}

/// A decision function's value for the row, and then what each whole move adds to it.
std::vector<double> effects_on(const Equation& equation, const WhatIf& question,
                               std::span<const Move> moves) {
  std::map<std::pair<std::size_t, double>, double> weights;
  std::vector<double> effects = {equation.intercept};
  for (const auto& [column, category, weight] : equation.terms) {
    const double cell = filled(question, column);
    const double code = category ? static_cast<double>(*category) : 0;
    weights[{column, code}] = weight;
    effects.front() += weight * (category ? static_cast<double>(code == cell) : cell);
  }
  for (const Move& move : moves) {
    effects.push_back(move.domain->is_numeric
                          ? weights[{move.column, 0}] * (move.end - move.cell)
                          : weights[{move.column, move.end}] - weights[{move.column, move.cell}]);
  }
  return effects;
}

/// Each class's score, or log odds, as `effects_on` gives it. The highest is predicted.
std::vector<std::vector<double>> scores_of(const WhatIf& question, const model::SvmModel& svm,
                                           std::span<const Move> moves) {
  std::vector<std::vector<double>> scores;
  for (const Equation& equation : linear_equations(*question.model)) {
    const Sigmoid sigmoid = svm.has_probabilities() ? svm.calibration()[scores.size()] : Sigmoid();
    for (double& effect : scores.emplace_back(effects_on(equation, question, moves)))
      effect *= sigmoid.slope;
    scores.back().front() += sigmoid.offset;
  }
  if (scores.size() == 1) {
    scores.emplace(scores.begin(), moves.size() + 1)->front() =
        question.model->parts().rule.boundary(svm.has_probabilities());
  }
  return scores;
}

/// The label must lead each other by the `margin`, and a column takes at most one category.
LinearProgramme programme_for(std::size_t label, std::span<const std::vector<double>> scores,
                              std::span<const Move> moves, double margin) {
  LinearProgramme programme = {
      {}, std::vector(moves.size(), 0.0), std::vector(moves.size(), 1.0), {}, {}};
  for (const std::vector<double>& other : scores) {
    if (&other == &scores[label]) continue;
    std::vector<double> lead(other.size());
    std::ranges::transform(scores[label], other, lead.begin(), std::minus());
    double size = 1e-300;
    for (const double effect : std::span(lead).subspan(1)) size = std::max(size, std::abs(effect));
    for (double& effect : lead) effect /= size;
    programme.rows.emplace_back(lead.begin() + 1, lead.end());
    programme.needs.push_back(std::clamp(margin - lead.front(), -1e9, 1e9));
  }
  for (std::size_t index = 0; index < moves.size(); ++index) {
    const Move& move = moves[index];
    programme.costs.push_back(
        move.domain->is_numeric ? std::abs(move.end - move.cell) / move.domain->unit : 1);
    if (move.domain->is_numeric) continue;
    if (index == 0 || moves[index - 1].column != move.column) {
      programme.rows.emplace_back(moves.size());
      programme.needs.push_back(-1);
    }
    programme.rows.back()[index] = -1;
  }
  return programme;
}

class BranchAndBound {
 public:
  BranchAndBound(const WhatIf& question, std::span<const Move> moves)
      : question_(&question), moves_(moves) {}

  /// Looks for a better answer in up to so many columns.
  void run(LinearProgramme programme, std::size_t columns) {
    programme.rows.emplace_back(moves_.size());
    programme.needs.push_back(0);
    open_ = {{programme.lower, programme.upper}};
    while (!open_.empty() && work_ < 50'000'000) {
      question_->context.throw_if_cancelled();
      std::tie(programme.lower, programme.upper) = std::move(open_.back());
      open_.pop_back();
      // A move that is surely taken uses up a column, and another at least its share of one.
      programme.needs.back() = -static_cast<double>(columns);
      for (std::size_t index = 0; index < moves_.size(); ++index) {
        programme.rows.back()[index] = programme.lower[index] > 0 ? 0 : -1;
        programme.needs.back() += programme.lower[index] > 0 ? 1 : 0;
      }
      work_ += 200 + (programme.rows.size() * (moves_.size() + programme.rows.size()));
      const Vertex vertex = solve(programme);
      is_exact_ = is_exact_ && !vertex.gave_up;
      if (vertex.point) branch(programme, *vertex.point, columns);
    }
    is_exact_ = is_exact_ && open_.empty();
  }

  [[nodiscard]] Answer answer() const { return {best_, is_exact_}; }

 private:
  void branch(const LinearProgramme& node, std::span<const double> shares, std::size_t columns) {
    const double distance =
        std::inner_product(shares.begin(), shares.end(), node.costs.begin(), 0.0);
    // Less than the finest step is no gain.
    if (distance > least_ - 1e-5) return;
    std::vector<std::size_t> used =
        largest(shares.size(), [&](std::size_t index) { return shares[index]; });
    std::erase_if(
        used, [&](std::size_t index) { return shares[index] < 1e-10 && node.lower[index] == 0; });
    Edits edits;
    for (const std::size_t index : used) {
      const Move& move = moves_[index];
      const double nearest = move.share_at(move.first);
      if (node.lower[index] == 0 && (used.size() > columns || shares[index] < nearest - 1e-10))
        return split(node, index, 0, nearest);
    }
    for (const std::size_t index : used) {
      const Move& move = moves_[index];
      const double value = move.value_at(shares[index]);
      if (const double beyond = move.share_at(value); beyond > shares[index] + 1e-10)
        return split(node, index, std::max(move.share_at(move.value_at(shares[index], 1)), 0.0),
                     beyond);
      edits.emplace_back(move.column, value);
    }
    std::ranges::sort(edits);
    best_ = std::move(edits);
    least_ = distance;
  }

  /// Into a node in which the move goes up to one share, and one in which it goes from another.
  void split(const LinearProgramme& node, std::size_t index, double up_to, double from) {
    if (up_to >= node.lower[index])
      open_.emplace_back(node.lower, node.upper).second[index] = up_to;
    if (from > node.upper[index]) return;
    auto& [lower, upper] = open_.emplace_back(node.lower, node.upper);
    for (std::size_t other = 0; other < moves_.size(); ++other) {
      if (other != index && moves_[other].column == moves_[index].column) upper[other] = 0;
    }
    lower[index] = from;
  }

  const WhatIf* question_;
  std::span<const Move> moves_;
  std::vector<std::pair<std::vector<double>, std::vector<double>>> open_;  ///< Their bounds.
  std::optional<Edits> best_;
  double least_ = HUGE_VAL;
  bool is_exact_ = true;
  std::size_t work_ = 0;
};

Answer least_change(const WhatIf& question, const model::SvmModel& svm, double margin) {
  const std::vector<Move> moves = moves_of(question);
  const auto scores = scores_of(question, svm, moves);
  std::vector<LinearProgramme> programmes;
  for (std::size_t label = 0; label < scores.size(); ++label) {
    if (!question.wanted[label]) continue;
    LinearProgramme own = programme_for(label, scores, moves, margin);
    if (const Vertex any = solve(own); any.point || any.gave_up)
      programmes.push_back(std::move(own));
  }
  BranchAndBound solver(question, moves);
  for (std::size_t columns = 1; columns <= question.domains.size() && !solver.answer().edits;
       ++columns) {
    for (const LinearProgramme& programme : programmes) solver.run(programme, columns);
  }
  return solver.answer();
}

}  // namespace

Answer least_change_of_linear(const WhatIf& question) {
  const Model& model = *question.model;
  const model::SvmModel* svm = model::svm_of(model);
  if (svm == nullptr || !svm->is_linear() || svm->aggregates_votes(Decisions::per_class) ||
      (model.labels().size() > 2 && !model.costs().empty()))
    return {};
  // The model rounds otherwise than its equations do, so a change may need to go a little further.
  for (const double margin : {1e-9, 1e-6, 1e-4}) {
    const Answer answer = least_change(question, *svm, margin);
    if (!answer.edits || question.outcomes({&*answer.edits, 1}).front().is_wanted) return answer;
  }
  return {};
}

}  // namespace hingewood::explaining
