#include "data/prepare/preparation.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/fail.hpp"
#include "data/finite.hpp"
#include "data/prepare/column_statistics.hpp"

namespace hingewood::data {
namespace {

enum class Rule : std::uint8_t { none, standard, range, magnitude, common };

Rule choose_rule(Format format, bool is_sparse, Scaling scaling, const auto& largest) {
  if (scaling == Scaling::none) return Rule::none;
  if (scaling == Scaling::range) return Rule::range;
  if (scaling == Scaling::standard) return Rule::standard;
  if (format == Format::images) return Rule::common;
  if (!is_sparse) return Rule::standard;
  return largest() <= 1 ? Rule::none : Rule::magnitude;
}

double common_divisor(const InputRows& input, std::span<const double> weights,
                      const Context& context) {
  const bool bytes = input.visit(
      []<class View>(const View&) { return std::is_same_v<typename View::Value, std::uint8_t>; });
  return bytes ? 255 : largest_magnitude(input, weights, context);
}

double or_one(double divisor) { return divisor > 0 ? divisor : 1; }

void add_steps(Preparation& preparation, std::span<const ColumnStatistics> columns, Rule rule,
               bool fills) {
  for (const ColumnStatistics& column : columns) {
    if (fills) preparation.fills.push_back(column.mean);
    if (rule == Rule::standard) {
      preparation.centers.push_back(column.mean);
      preparation.divisors.push_back(or_one(column.deviation));
    } else if (rule == Rule::range) {
      preparation.centers.push_back(column.middle());
      preparation.divisors.push_back(or_one(column.half_range()));
    }
  }
}

}  // namespace

bool check_cells(const InputRows& input, bool missing_allowed, const Context& context,
                 bool suggests_impute) {
  return input.visit([&](const auto& view) {
    if (all_finite(view, context)) return false;
    for (std::size_t row = 0; row < view.rows; ++row) {
      context.throw_if_cancelled();
      view.for_each_stored(row, [&](std::size_t column, double value) {
        if (std::isinf(value)) {
          fail("{}: the value is {} (infinity); correct it, or mark it as missing",
               input.place(row, column), value);
        }
        if (std::isnan(value) && !missing_allowed) {
          fail("{}: the value is missing (NaN); fill it in{}", input.place(row, column),
               accepts_missing(input.schema(), suggests_impute) ? ", or train with impute on" : "");
        }
      });
    }
    return true;
  });
}

bool accepts_missing(const Schema& schema, bool impute) {
  return impute && (schema.format == Format::columns || schema.format == Format::array);
}

Preparation fit_preparation(const InputRows& input, Scaling scaling, bool impute,
                            std::span<const double> weights, const Context& context) {
  if (scaling == Scaling::rank) {
    const std::size_t width = input.schema().width;
    Preparation steps = {{},
                         std::vector(width, 0.0),
                         std::vector(width, 1.0),
                         fit_rank_maps(input, weights, context)};
    if (accepts_missing(input.schema(), impute)) {
      for (const RankMap& map : steps.ranks) steps.fills.push_back(map.value_of(0));
    }
    return steps;
  }
  const Rule rule =
      choose_rule(input.schema().format, input.block() != nullptr && input.block()->is_sparse(),
                  scaling, [&] { return largest_magnitude(input, weights, context); });
  const bool fills = accepts_missing(input.schema(), impute);
  Preparation preparation;
  if (rule == Rule::common) {
    preparation.divisors.assign(input.schema().width,
                                or_one(common_divisor(input, weights, context)));
  }
  if (rule == Rule::magnitude) {
    preparation.divisors = column_magnitudes(input, weights, context);
    for (double& divisor : preparation.divisors) divisor = or_one(divisor);
  }
  if (fills || rule == Rule::standard || rule == Rule::range)
    add_steps(preparation, column_statistics(input, weights, context), rule, fills);
  return preparation;
}

Preparation fit_preparation(std::span<const ColumnStatistics> columns, Format format,
                            bool is_sparse, Scaling scaling, bool impute) {
  const Rule rule = choose_rule(format, is_sparse, scaling, [&] {
    return std::ranges::max(columns, {}, &ColumnStatistics::magnitude).magnitude();
  });
  Preparation preparation;
  if (rule == Rule::magnitude) {
    for (const ColumnStatistics& column : columns)
      preparation.divisors.push_back(or_one(column.magnitude()));
  }
  add_steps(preparation, columns, rule, impute);
  return preparation;
}

}  // namespace hingewood::data
