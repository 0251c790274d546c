#include "linear/solver/newton_system.hpp"

#include <utility>

namespace hingewood::linear {

bool ConjugateGradients::next_search(std::span<const double> preconditioned, double reduction,
                                     const Deadline& deadline) {
  const double old_size = std::exchange(size, inner_product(preconditioned, residual));
  if (iterations == 0) first_size = size;
  if (!(size > reduction * first_size) || iterations == 1000 ||
      (iterations > 0 && deadline.has_passed()))
    return false;
  const double beta = iterations++ == 0 ? 0 : size / old_size;
  for (std::size_t column = 0; column < search.size(); ++column)
    search[column] = preconditioned[column] + (beta * search[column]);
  return true;
}

bool ConjugateGradients::step(std::span<const double> image, std::span<double> solution) {
  const double curvature = inner_product(search, image);
  if (!(curvature > 0)) return false;
  add_scaled(solution, size / curvature, search);
  add_scaled(residual, -size / curvature, image);
  return true;
}

NewtonSystem::NewtonSystem(const Design& design, const Deadline& deadline)
    : design_(&design),
      deadline_(&deadline),
      curvatures_(design.rows()),
      squares_(design.columns()),
      list_(design.rows()) {}

std::size_t NewtonSystem::update(std::span<const double> curvatures) {
  const std::size_t rows = curvatures.size();
  std::size_t curved = 0;
  const Terms changes = list_.collect(rows, [&](std::size_t row) {
    curved += curvatures[row] > 0;
    return curvatures[row] - std::exchange(curvatures_[row], curvatures[row]);
  });
  const std::size_t changed = changes.places.size();
  const auto all = [&] {
    return list_.collect(rows, [&](std::size_t row) { return curvatures[row]; });
  };
  if (!is_direct(*design_)) {
    curved_ = all();
    std::ranges::fill(squares_, 0);
    design_->add_squares(curved_, squares_);
    return changed;
  }
  const std::size_t side = padded_side(design_->columns());
  // Taking rows out leaves their rounding behind, so start afresh whenever that costs no more.
  const bool afresh = std::exchange(gram_is_stale_, false) || curved <= changed + 8;
  if (afresh) gram_.assign(side * side, 0);
  design_->add_outer_products(afresh ? all() : changes, {gram_.data(), gram_.size()});
  for (std::size_t column = 0; column < squares_.size(); ++column) {
    squares_[column] = std::abs(gram_[column * (side + 1)]);
  }
  return changed;
}

void NewtonSystem::solve(double scale, std::span<const double> diagonal, double accuracy,
                         std::span<double> right) {
  if (!is_direct(*design_)) {
    iterate(scale, diagonal, accuracy, right);
    return;
  }
  gram_is_stale_ = !cholesky_.factor({gram_.data(), gram_.size()}, scale, diagonal);
  cholesky_.solve(right);
}

void NewtonSystem::iterate(double scale, std::span<const double> diagonal, double accuracy,
                           std::span<double> right) const {
  const std::size_t columns = right.size();
  std::vector<double> inverse(columns);
  ConjugateGradients solver = {{right.begin(), right.end()}};
  std::vector<double> image(columns);
  std::vector<double> products(curved_.places.size());
  for (std::size_t column = 0; column < columns; ++column) {
    // The whole diagonal would spoil the cluster of eigenvalues that the penalty gives wide data.
    const double pivot = diagonal[column] + (0.01 * scale * squares_[column]);
    inverse[column] = pivot > 0 ? 1 / pivot : 0;
  }
  std::ranges::fill(right, 0);
  do {
    for (std::size_t column = 0; column < columns; ++column)
      image[column] = inverse[column] * solver.residual[column];
    if (!solver.next_search(image, accuracy * accuracy, *deadline_)) return;
    for (std::size_t column = 0; column < columns; ++column)
      image[column] = inverse[column] > 0 ? diagonal[column] * solver.search[column] : 0;
    design_->multiply(curved_.places, solver.search, products);
    for (std::size_t index = 0; index < products.size(); ++index)
      products[index] *= scale * curved_.scales[index];
    design_->add_rows({curved_.places, products}, image);
  } while (solver.step(image, right));
}

}  // namespace hingewood::linear
