#include "linear/summed/round_sums.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "hingewood/fit_report.hpp"
#include "linear/solver/cholesky.hpp"
#include "linear/solver/smooth_loss.hpp"

namespace hingewood::linear {
namespace {

/// The rows whose outer products a Hessian needs. They wait, since a square is too large for each
/// thread to keep one for each query.
struct CurvedRows {
  std::vector<std::size_t> rows;
  std::vector<double> scales;
};

double weight_of(const RowPart& part, std::size_t row) {
  return part.weights.empty() ? 1 : part.weights[row];
}

std::size_t class_of(const RowPart& part, std::size_t row) {
  return part.classes.empty() ? 0 : static_cast<std::size_t>(part.classes[row]);
}

double cost_of(const Round& round, const RowPart& part, std::size_t row) {
  return round.costs[class_of(part, row)] * weight_of(part, row);
}

double target_of(const Round& round, const RowPart& part, std::size_t row) {
  return round.bounds.clip(part.values[row]) - round.offset;
}

void add_totals(const Round& round, const RowPart& part, RowList rows, std::span<double> out) {
  const auto by_class = out.subspan(answer::statistics_size);
  for (const std::size_t row : rows) {
    const double weight = weight_of(part, row);
    by_class[class_of(part, row)] += weight;
    by_class[round.costs.size() + class_of(part, row)] += 1;
    if (part.values.empty()) continue;
    out[answer::targets] += weight * target_of(round, part, row);
    out[answer::deviations] += weight * std::abs(target_of(round, part, row));
  }
}

void add_moments(const Design& design, std::span<double> out) {
  const std::vector<double> ones(design.rows(), 1);
  design.add_rows({design.all_rows(), ones}, out.last(design.columns()));
  for (const double square : design.squared_norms()) out[answer::squares] += square;
}

/// The places of a block's rows by class, so that a pair need not look at the rows of others.
class PlacesByClass {
 public:
  PlacesByClass(const Round& round, const RowPart& part, RowList rows)
      : count_(rows.size()), places_(round.costs.size()) {
    for (std::size_t place = 0; place < count_; ++place)
      places_[class_of(part, rows[place])].push_back(place);
  }

  /// Those that a function learns from, rising.
  [[nodiscard]] std::vector<std::size_t> of(Sides sides) const {
    if (sides.negative == Sides::rest) return first_rows(count_);
    std::vector<std::size_t> both;
    std::ranges::merge(places_[sides.positive], places_[sides.negative], std::back_inserter(both));
    return both;
  }

 private:
  std::size_t count_;
  std::vector<std::vector<std::size_t>> places_;
};

/// Whether any of the round's queries is about each class.
std::vector<bool> classes_in_queries(const Round& round) {
  std::vector<bool> is_asked(round.costs.size());
  for (const Query& query : round.queries) {
    if (query.sides.negative == Sides::rest) return std::vector<bool>(is_asked.size(), true);
    is_asked[query.sides.positive] = is_asked[query.sides.negative] = true;
  }
  return is_asked;
}

/// One function's loss on a block of rows.
class BlockLoss {
 public:
  BlockLoss(const Round& round, const Query& query, const RowPart& part, RowList rows,
            std::vector<std::size_t> places, const Design& design)
      : round_(round),
        query_(query),
        part_(part),
        rows_(rows),
        places_(std::move(places)),
        problem_{.design = &design, .shape = round.shape, .epsilon = round.epsilon} {
    const bool regresses = part.classes.empty();
    for (std::size_t index = 0; index < places_.size(); ++index) {
      const std::size_t row = rows[places_[index]];
      const int side = regresses || part.classes[row] == query.sides.positive ? 1 : -1;
      const double cost = cost_of(round, part, row);
      const double margin = round.shape == Shape::logistic ? 0 : side;
      problem_.targets.push_back(regresses ? target_of(round, part, row) : margin);
      if (regresses) problem_.note_clipping(index, part.values[row], round.bounds);
      problem_.above.push_back(side > 0 ? cost : 0);
      problem_.below.push_back(side < 0 || regresses ? cost : 0);
    }
  }

  void add_to(std::span<double> out, CurvedRows& curved) const {
    if (places_.empty()) return;
    std::vector<double> residuals = problem_.targets;
    add_scaled(residuals, -1, products(query_.weights));
    if (query_.kind == QueryKind::line) {
      add_line(residuals, out);
      return;
    }
    RoundedLoss now = {&problem_};
    now.evaluate(residuals, query_.width);
    if (query_.kind == QueryKind::product) {
      const std::vector<double> scales = products(query_.other);
      add_rows([&](std::size_t index) { return now.curvatures[index] * scales[index]; }, out);
      return;
    }
    add_objective(residuals, now.coefficients, out);
    add_gradient(now, out.subspan(answer::derivatives_size));
    if (round_.is_direct) {
      sample_rows(now.curvatures, curved);
    } else {
      problem_.design->add_squares({places_, now.curvatures}, out.last(round_.columns()));
    }
  }

 private:
  [[nodiscard]] std::vector<double> products(std::span<const double> weights) const {
    std::vector<double> values(places_.size());
    problem_.design->multiply(places_, weights, values);
    return values;
  }

  template <class Scale>
  void add_rows(const Scale& scale, std::span<double> sums) const {
    std::vector<std::size_t> places;
    std::vector<double> scales;
    for (std::size_t index = 0; index < places_.size(); ++index) {
      if (const double value = scale(index); value != 0) {
        places.push_back(places_[index]);
        scales.push_back(value);
      }
    }
    problem_.design->add_rows({places, scales}, sums);
  }

  void add_line(std::span<const double> residuals, std::span<double> out) const {
    const std::vector<double> changes = products(query_.other);
    std::vector<double> moved(changes.size());
    RoundedLoss loss = {&problem_};
    for (const double step : query_.steps) {
      std::ranges::copy(residuals, moved.begin());
      add_scaled(moved, -step, changes);
      loss.evaluate(moved, query_.width);
      std::array<double, answer::line_size> sums = {};
      for (std::size_t index = 0; index < changes.size(); ++index) {
        sums[answer::descent] += loss.coefficients[index] * changes[index];
        sums[answer::curvature] += loss.curvatures[index] * changes[index] * changes[index];
        sums[answer::row_curvatures] += loss.curvatures[index];
      }
      add_scaled(out.first(sums.size()), 1, sums);
      out = out.subspan(sums.size());
    }
  }

  void add_objective(std::span<const double> residuals, std::span<const double> coefficients,
                     std::span<double> out) const {
    MarginCounts counts;
    for (std::size_t index = 0; index < places_.size(); ++index) {
      const double residual = residuals[index];
      const double coefficient = coefficients[index];
      const double loss = problem_.loss(index, residual);
      const double value = problem_.targets[index] - residual;
      out[answer::loss] += loss;
      counts.add(problem_.above[index] > 0 ? value : -value, round_.reach);
      out[answer::row_gap] += loss;
      if (coefficient == 0) continue;
      const double size = std::abs(coefficient);
      const double share = size / problem_.cost(index, coefficient);
      const double quadratic_term = problem_.softness() * size * share / 2;
      // Entropy is concave, so a side that is shrunk keeps at least its share of this term.
      const double loss_term = round_.shape == Shape::logistic
                                   ? problem_.cost(index, coefficient) * binary_entropy(share)
                                   : -round_.epsilon * size;
      const std::size_t side = coefficient < 0;
      out[answer::mass + side] += size;
      out[answer::linear_term + side] += (coefficient * problem_.targets[index]) + loss_term;
      out[answer::quadratic_term + side] += quadratic_term;
      out[answer::row_gap] += quadratic_term - (coefficient * residual) - loss_term;
    }
    const ClippedSums clipped = problem_.clipped_sums(residuals, coefficients);
    add_scaled(out.subspan(answer::clipped_linear_term, 2), 1, clipped.linear_terms);
    out[answer::clipped_loss] += clipped.loss;
    out[answer::reached] += static_cast<double>(clipped.reached);
    out[answer::on_margin] += static_cast<double>(counts.on_margin);
    out[answer::inside] += static_cast<double>(counts.inside);
    out[answer::wrong_side] += static_cast<double>(counts.wrong_side);
  }

  void add_gradient(const RoundedLoss& now, std::span<double> out) const {
    const std::size_t columns = round_.columns();
    const auto& coefficients = now.coefficients;
    add_rows([&](std::size_t index) { return std::max(coefficients[index], 0.0); },
             out.first(columns));
    add_rows([&](std::size_t index) { return std::min(coefficients[index], 0.0); },
             out.subspan(columns, columns));
    add_rows([&](std::size_t index) { return now.width_derivatives[index]; },
             out.subspan(2 * columns, columns));
  }

  void sample_rows(std::span<const double> curvatures, CurvedRows& curved) const {
    for (std::size_t index = 0; index < places_.size(); ++index) {
      const std::size_t row = rows_[places_[index]];
      const double chance =
          query_.sampling == 0 ? 1 : std::min(query_.sampling * curvatures[index], 1.0);
      if (curvatures[index] == 0 || Random(1).branch(part_.first_row + row).fraction() >= chance)
        continue;
      curved.rows.push_back(row);
      curved.scales.push_back(curvatures[index] / chance);
    }
  }

  const Round& round_;
  const Query& query_;
  const RowPart& part_;
  RowList rows_;
  std::vector<std::size_t> places_;
  LinearProblem problem_;
};

/// What a range of the rows adds to each query, but for the triangles.
struct RangeSums {
  std::vector<std::vector<double>> sums;
  std::vector<CurvedRows> curved;
};

RangeSums sum_range(const Round& round, const RowPart& part, std::size_t begin, std::size_t end,
                    const Context& context) {
  RangeSums range = {{}, std::vector<CurvedRows>(round.queries.size())};
  for (const Query& query : round.queries)
    range.sums.emplace_back(answer::size(round, query) - answer::triangle_size(round, query));
  // A block stays in the cache while the queries take turns.
  const std::size_t block =
      std::clamp<std::size_t>(98'304 / (1 + part.source->typical_cells()), 48, 2048);
  const std::vector<bool> is_asked = classes_in_queries(round);
  std::vector<std::size_t> rows;
  for (std::size_t row = begin; row < end; rows.clear()) {
    context.throw_if_cancelled();
    for (; row < end && rows.size() < block; ++row) {
      if (is_asked[class_of(part, row)] && cost_of(round, part, row) > 0) rows.push_back(row);
    }
    const QueryKind first = round.queries.front().kind;
    if (first <= QueryKind::moments) add_totals(round, part, rows, range.sums.front());
    if (first == QueryKind::totals || rows.empty()) continue;
    const Design design(part.source->take(rows, round.is_precise), round.centre, round.constant,
                        context);
    if (first == QueryKind::moments) add_moments(design, range.sums.front());
    const PlacesByClass places(round, part, rows);
    for (std::size_t index = 0; index < round.queries.size(); ++index) {
      const Query& query = round.queries[index];
      if (query.kind <= QueryKind::moments) continue;
      BlockLoss(round, query, part, rows, places.of(query.sides), design)
          .add_to(range.sums[index], range.curved[index]);
    }
  }
  return range;
}

void write_triangle(const Round& round, const RowPart& part, const CurvedRows& curved,
                    std::span<double> triangle, const Context& context) {
  if (curved.rows.empty()) return;
  const std::size_t side = padded_side(round.columns());
  Buffer<double> square;
  square.assign(side * side, 0);
  const std::size_t chunk =
      std::max<std::size_t>((1 << 20) / (1 + part.source->typical_cells()), 512);
  for (std::size_t first = 0; first < curved.rows.size(); first += chunk) {
    const std::size_t count = std::min(chunk, curved.rows.size() - first);
    const Design design(
        part.source->take(RowList(curved.rows).subspan(first, count), round.is_precise),
        round.centre, round.constant, context);
    design.add_outer_products({design.all_rows(), std::span(curved.scales).subspan(first, count)},
                              {square.data(), square.size()});
  }
  auto out = triangle.begin();
  for (std::size_t line = 0; line < round.columns(); ++line)
    out = std::copy_n(&square[line * (side + 1)], round.columns() - line, out);
}

}  // namespace

std::vector<double> sum_round(const Round& round, const RowPart& part, const Context& context) {
  const auto is_known = [&](std::int32_t label) {
    return label >= 0 && label < std::ssize(round.costs);
  };
  if (round.queries.empty() || round.costs.empty() ||
      round.centre.size() != part.source->columns() ||
      !std::ranges::all_of(part.classes, is_known)) {
    fail("the rows do not have the columns and classes of the fit; give every part the same");
  }
  std::vector<std::size_t> starts = {0};
  std::size_t kept_by_each = 0;
  for (const Query& query : round.queries) {
    starts.push_back(starts.back() + answer::size(round, query));
    kept_by_each += answer::size(round, query) - answer::triangle_size(round, query);
  }
  const std::size_t rows = part.source->rows();
  const std::size_t most = std::clamp<std::size_t>((1 << 22) / (1 + kept_by_each), 2, 128);
  std::vector<RangeSums> ranges(std::clamp<std::size_t>(rows / 512, 1, most));
  std::vector<double> answers(starts.back());
  with_threads(context, [&] {
    parallel_for(ranges.size(), [&](std::size_t index) {
      ranges[index] = sum_range(round, part, rows * index / ranges.size(),
                                rows * (index + 1) / ranges.size(), context);
    });
    parallel_for(round.queries.size(), [&](std::size_t index) {
      const auto out = std::span(answers).subspan(starts[index], starts[index + 1] - starts[index]);
      CurvedRows curved;
      for (const RangeSums& range : ranges) {
        add_scaled(out.first(range.sums[index].size()), 1, range.sums[index]);
        const auto& [own_rows, scales] = range.curved[index];
        curved.rows.insert(curved.rows.end(), own_rows.begin(), own_rows.end());
        curved.scales.insert(curved.scales.end(), scales.begin(), scales.end());
      }
      write_triangle(round, part, curved,
                     out.last(answer::triangle_size(round, round.queries[index])), context);
    });
  });
  return answers;
}

}  // namespace hingewood::linear
