#include "svm/solver/dual_problem.hpp"

namespace hingewood::svm {
namespace {

double sum_of(std::span<const Variable> variables) {
  long double sum = 0;  // Large values of both signs nearly cancel.
  for (const Variable& variable : variables) sum += variable.value;
  return static_cast<double>(sum);
}

void move_near(std::span<Variable> variables, std::span<const double> values) {
  const double required = sum_of(variables);
  double size = 0;
  for (std::size_t index = 0; index < variables.size(); ++index) {
    Variable& variable = variables[index];
    variable.value = std::clamp(values[index], variable.lower, variable.upper);
    size += std::abs(variable.value);
  }
  double lacking = required - sum_of(variables);
  // Free variables make up for it first. If it is more than rounding, the other support vectors
  // follow, and then the rest.
  for (int turn = 0; turn < 3; ++turn) {
    for (Variable& variable : variables) {
      if (std::abs(lacking) <= (turn == 0 ? 0 : 1e-14 * size)) break;
      if ((turn == 0 && !variable.is_free(1)) || (turn == 1 && variable.value == 0)) continue;
      const double wanted = variable.value + lacking;
      variable.value = std::clamp(wanted, variable.lower, variable.upper);
      lacking = wanted - variable.value;
    }
  }
}

}  // namespace

void DualProblem::start_near(std::span<const double> values) {
  const std::size_t split = std::min(group_split, size());
  move_near(std::span(variables).first(split), values.first(split));
  move_near(std::span(variables).subspan(split), values.subspan(split));
}

std::vector<std::size_t> DualPoint::support() const {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < variables.size(); ++index) {
    if (variables[index].value != 0) indices.push_back(index);
  }
  return indices;
}

std::vector<double> DualPoint::values(RowList indices) const {
  std::vector<double> listed(indices.size());
  std::ranges::transform(indices, listed.begin(),
                         [&](std::size_t index) { return variables[index].value; });
  return listed;
}

}  // namespace hingewood::svm
