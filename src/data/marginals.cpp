#include "data/marginals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "data/rows_per_block.hpp"
#include "data/schema.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::data {
namespace {

/// A count or a value of fewer rows is not kept.
constexpr std::size_t fewest_rows = 5;

/// Column after column.
std::vector<double> cells_of(const InputRows& input, std::span<const std::size_t> rows) {
  std::vector<double> cells(rows.size() * input.schema().width);
  input.visit([&](const auto& view) {
    for (std::size_t place = 0; place < rows.size(); ++place) {
      view.for_each_stored(rows[place], [&](std::size_t column, double value) {
        cells[(column * rows.size()) + place] = value;
      });
    }
  });
  return cells;
}

/// One from each of equal runs, so that neither the rows' order nor a cycle in it misleads.
std::vector<std::size_t> spread_sample(std::size_t count, std::size_t most) {
  Random random(0);
  std::vector<std::size_t> places(std::min(count, most));
  for (std::size_t run = 0; run < places.size(); ++run) {
    const std::size_t begin = run * count / places.size();
    places[run] = begin + random.below(((run + 1) * count / places.size()) - begin);
  }
  return places;
}

void count_categories(Marginal& marginal, const Feature& feature, std::span<const double> codes) {
  const std::size_t unseen = feature.categories.size();
  const std::size_t missing = feature.categories.front().empty() ? 0 : unseen;
  for (const double code : codes) {
    const std::size_t known = code >= 0 ? static_cast<std::size_t>(code) : unseen;
    ++marginal.counts[std::isnan(code) ? missing : known];
  }
}

void count_numbers(Marginal& marginal, std::span<const double> cells) {
  std::size_t bin = 0;
  std::size_t counted = 0;
  const auto count_up_to = [&](double limit) {
    const std::size_t total = simd::vectorised([&] {
      std::size_t count = 0;
      for (const double cell : cells) count += cell <= limit ? 1 : 0;
      return count;
    });
    marginal.counts[bin++] += total - counted;
    counted = total;
  };
  for (const Edge& edge : marginal.edges) {
    if (edge.is_common) count_up_to(std::nextafter(edge.value, -HUGE_VAL));
    count_up_to(edge.value);
  }
  count_up_to(HUGE_VAL);
  marginal.counts[bin] += cells.size() - counted;
}

void count_cells(Marginal& marginal, const Schema& schema, std::size_t column,
                 std::span<const double> cells) {
  marginal.counts.resize(bin_count(marginal, schema, column));
  if (is_categorical(schema, column)) {
    count_categories(marginal, schema.features[column], cells);
  } else {
    count_numbers(marginal, cells);
  }
}

/// Near the deciles of a few of the numbers.
std::vector<Edge> choose_edges(std::span<const double> numbers) {
  std::vector<double> few;
  for (const std::size_t place : spread_sample(numbers.size(), 60)) few.push_back(numbers[place]);
  std::ranges::sort(few);
  const std::size_t bins =
      std::clamp<std::size_t>(numbers.size() / 20, 2, Marginal::most_edges + 1);
  std::vector<Edge> edges;
  for (std::size_t bin = 1; bin < bins; ++bin) {
    const std::size_t place = bin * few.size() / bins;
    Edge edge = {few[place], std::ranges::equal_range(few, few[place]).size() >= fewest_rows};
    if (!edge.is_common) {
      const double gap =
          few[std::min(place + 3, few.size() - 1)] - few[place - std::min<std::size_t>(place, 3)];
      if (!std::isnormal(gap)) continue;
      const double step = round_step(gap / 2);
      edge.value = round_multiple(std::round(edge.value / step), step);
    }
    if (std::isfinite(edge.value) && (edges.empty() || edge.value > edges.back().value))
      edges.push_back(edge);
  }
  return edges;
}

/// The first of the numbers in this order, and the one that has `rank` before it.
std::pair<double, double> extremes(std::span<const double> numbers, std::size_t rank, auto order) {
  std::array<double, fewest_rows> first = {};
  std::ranges::partial_sort_copy(numbers, std::span(first).first(rank + 1), order);
  return {first.front(), first[rank]};
}

/// An extreme is rounded inwards. One far from the others is not kept even so.
void set_range(Marginal& marginal, std::span<const double> numbers) {
  const std::size_t rank = std::min(fewest_rows - 1, numbers.size() / 10);
  const auto [least, low] = extremes(numbers, rank, std::less());
  const auto [most, high] = extremes(numbers, rank, std::greater());
  const double half = (high / 2) - (low / 2);
  const double reach = std::max(half, marginal.is_whole ? 1.0 : 0.0);
  if (!std::isnormal(reach)) {
    marginal.low = marginal.high = numbers.size() < fewest_rows ? 0 : low;
    return;
  }
  const double step = std::max(round_step(reach / 20), marginal.is_whole ? 1.0 : 0.0);
  marginal.low = round_multiple(std::ceil(std::max(least, low - reach) / step), step);
  marginal.high = round_multiple(std::floor(std::min(most, high + reach) / step), step);
  if (!std::isfinite(marginal.high - marginal.low) || marginal.low > marginal.high)
    marginal.low = marginal.high = 0;
}

void describe_numbers(Marginal& marginal, std::span<double> cells) {
  const auto missing = std::ranges::partition(cells, [](double cell) { return !std::isnan(cell); });
  const std::span<const double> numbers = cells.first(cells.size() - missing.size());
  if (numbers.empty()) return;
  marginal.is_whole =
      std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
  marginal.edges = choose_edges(numbers);
  set_range(marginal, numbers);
}

}  // namespace

double round_step(double limit) {
  const double power = std::pow(10.0, std::floor(std::log10(limit)));
  if (5 * power <= limit) return 5 * power;
  return 2 * power <= limit ? 2 * power : power;
}

double round_multiple(double count, double step) {
  // A tenth is no double, but ten is.
  return 0 + (step < 1 && step > 1e-22 ? count / std::round(1 / step) : count * step);
}

std::size_t bin_count(const Marginal& marginal, const Schema& schema, std::size_t column) {
  if (is_categorical(schema, column)) return schema.features[column].categories.size() + 1;
  return marginal.edges.size() + std::ranges::count(marginal.edges, true, &Edge::is_common) + 2;
}

void count_rows(std::span<Marginal> columns, const InputRows& input,
                std::span<const std::size_t> rows) {
  const std::vector<double> cells = cells_of(input, rows);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    count_cells(columns[column], input.schema(), column,
                std::span(cells).subspan(column * rows.size(), rows.size()));
  }
}

Marginals fit_marginals(const InputRows& input, std::span<const double> weights) {
  const Schema& schema = input.schema();
  std::vector<std::size_t> weighted;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) weighted.push_back(row);
  }
  // Every fit pays for this, so wide tables get fewer rows.
  std::vector<std::size_t> rows =
      spread_sample(weights.empty() ? input.rows() : weighted.size(),
                    std::clamp<std::size_t>(30'000 / schema.width, 400, 4000));
  for (std::size_t& row : rows) row = weights.empty() ? row : weighted[row];
  std::vector<double> cells = cells_of(input, rows);
  Marginals marginals = {rows.size(), std::vector<Marginal>(schema.width)};
  parallel_blocks(
      schema.width, rows_per_block(8 * rows.size()), [&](std::size_t begin, std::size_t end) {
        for (std::size_t column = begin; column < end; ++column) {
          Marginal& marginal = marginals.columns[column];
          const auto own = std::span(cells).subspan(column * rows.size(), rows.size());
          if (!is_categorical(schema, column)) describe_numbers(marginal, own);
          count_cells(marginal, schema, column, own);
          std::ranges::replace_if(
              marginal.counts, [](std::size_t count) { return count < fewest_rows; }, 0);
        }
      });
  return marginals;
}

}  // namespace hingewood::data
