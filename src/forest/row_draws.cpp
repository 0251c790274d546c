#include "forest/row_draws.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "tree/growth_rules.hpp"
#include "tree/repeats.hpp"

namespace hingewood::forest {
namespace {

/// A row with this rate is in every sample, so further weight needs no further draws.
constexpr double ample_rate = 16;

/// A row whose rate is above 1 is left out of one in each so many trees.
constexpr std::size_t turns = 10;

std::size_t draw_count(const Amount& amount, std::size_t rows) {
  // A sample with replacement may be larger than the data.
  const bool is_number = amount.rule == Amount::Rule::share || amount.rule == Amount::Rule::count;
  if (!is_number) return tree::part_of(amount, rows, "max_samples", "rows");
  const double draws =
      amount.value * (amount.rule == Amount::Rule::share ? static_cast<double>(rows) : 1);
  if (draws > 1e9)
    fail<ParameterError>("max_samples asks for {:.0f} rows in each tree; give at most 1e9", draws);
  return static_cast<std::size_t>(std::max(draws, 1.0));
}

/// The weight that is drawn once on average. None of the `weights` counts for more than `top`.
double unit_weight(std::span<const double> weights, double top) {
  const double least = std::ranges::min(weights);
  double sum = 0;
  double squares = 0;
  for (const double weight : weights) {
    const double part = std::min(weight / top, 1.0);
    sum += part;
    squares += part * part;
  }
  const double mean = top * sum / static_cast<double>(weights.size());
  const auto are_multiples = [&](double unit) {
    return std::ranges::all_of(weights, [&](double weight) {
      return std::abs((weight / unit) - std::rint(weight / unit)) <= 1e-12 * weight / unit;
    });
  };
  if (!are_multiples(least) && !are_multiples(1)) return std::max(least, mean);
  // Once the heavy rows are in nearly every sample, more weight can show only as fewer light rows.
  return std::max(least, std::min(top * squares / sum / 4, mean));
}

}  // namespace

std::vector<std::uint32_t> uniform_sample(std::span<const double> weights,
                                          const ForestParams& params, std::size_t tree) {
  const auto has_weight = [](double weight) { return weight > 0; };
  const auto rows = static_cast<std::size_t>(std::ranges::count_if(weights, has_weight));
  std::vector<std::uint32_t> counts(weights.size(), params.bootstrap ? 0 : 1);
  if (params.bootstrap) {
    Random random = tree_stream(params, tree, TreeStream::rows);
    for (std::size_t left = draw_count(params.max_samples, rows); left > 0; --left)
      ++counts[random.below(rows)];
  }
  if (rows == weights.size()) return counts;
  // So far they are numbered among the rows with weight.
  for (std::size_t row = weights.size(), drawn = rows; row-- > 0;)
    counts[row] = has_weight(weights[row]) ? counts[--drawn] : 0;
  return counts;
}

std::vector<std::uint32_t> weighted_sample(std::span<const double> rates, bool are_counts,
                                           const ForestParams& params, std::size_t tree) {
  const std::size_t rows = rates.size();
  std::vector<double> ends(rows);
  Random turn = tree_stream(params, tree / turns, TreeStream::turns);
  double all = 0;
  double total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    all += rates[row];
    double rate = rates[row];
    if (rate > 1 && !are_counts)
      rate = turn.below(turns) == tree % turns ? 0 : rate * turns / (turns - 1);
    ends[row] = total += rate;
  }
  // Indexed search (Chen and Asau): where each of `rows` equal parts of the total begins.
  std::vector<std::uint32_t> guides(rows);
  const double step = total / static_cast<double>(rows);
  for (std::uint32_t part = 0, row = 0; part < rows; ++part) {
    while (ends[row] <= part * step) ++row;
    guides[part] = row;
  }
  std::vector<std::uint32_t> counts(rows);
  Random random = tree_stream(params, tree, TreeStream::rows);
  const double last = std::nextafter(total, 0.0);
  const auto whole = static_cast<std::size_t>(std::rint(all));
  for (std::size_t left = draw_count(params.max_samples, whole); left > 0; --left) {
    const double place = random.fraction() * static_cast<double>(rows);
    const double point = std::min(place * step, last);
    std::uint32_t row = guides[std::min(static_cast<std::size_t>(place), rows - 1)];
    while (ends[row] <= point) ++row;
    ++counts[row];
  }
  return counts;
}

std::uint32_t rates_digest(std::span<const double> rates) {
  std::uint64_t bits = 0;
  for (const double rate : rates) bits = Random(bits ^ std::bit_cast<std::uint64_t>(rate)).next();
  return rates.empty() ? 0 : static_cast<std::uint32_t>(bits) | 1U;
}

RowDraws::RowDraws(const tree::TreeData& data, const ForestParams& params)
    : data_(&data), params_(&params) {
  if (!params.bootstrap) return;
  const double heaviest = std::ranges::max(data.weights);
  const auto differs = [&](double weight) { return weight > 0 && weight < heaviest; };
  if (!data.is_counts && std::ranges::none_of(data.weights, differs)) return;

  double unit = 1;
  double most = ample_rate;
  if (!data.is_counts) {
    std::vector<double> weights;
    std::ranges::copy_if(data.weights, std::back_inserter(weights),
                         [](double weight) { return weight > 0; });
    const double top = tree::trimmed_max(weights);
    unit = unit_weight(weights, top);
    most = std::max(most, top / unit);
  }
  rates_.resize(data.weights.size());
  draw_weights_.resize(rates_.size());
  for (std::size_t row = 0; row < rates_.size(); ++row) {
    if (data.weights[row] == 0) continue;
    const double copies = std::max(data.weights[row] / unit, 1e-100);
    rates_[row] = std::min(data.is_counts ? data.sample_weight(row) : copies, most);
    draw_weights_[row] = copies / rates_[row];
  }
  digest_ = rates_digest(rates_);
}

std::vector<std::uint32_t> RowDraws::sample(bool by_weight, std::size_t number) const {
  return by_weight ? weighted_sample(rates_, data_->is_counts, *params_, number)
                   : uniform_sample(data_->weights, *params_, number);
}

std::vector<double> RowDraws::tree_weights(std::size_t number) const {
  if (!params_->bootstrap) return {data_->weights.begin(), data_->weights.end()};
  const auto counts = sample(digest_ != 0, number);
  std::vector<double> weights(counts.begin(), counts.end());
  for (std::size_t row = 0; row < draw_weights_.size(); ++row) weights[row] *= draw_weights_[row];
  return weights;
}

void RowDraws::mark(Tree& tree) const {
  tree.rates_digest = digest_;
  tree.drew_counts = digest_ != 0 && data_->is_counts;
}

bool RowDraws::knows(const Tree& tree) const {
  return tree.rates_digest == 0 ||
         (tree.rates_digest == digest_ && tree.drew_counts == data_->is_counts);
}

std::vector<RowBits> RowDraws::left_out(std::span<const Tree> trees, const Context& context) const {
  std::vector<RowBits> rows(trees.size());
  parallel_for(trees.size(), [&](std::size_t tree) {
    context.throw_if_cancelled();
    rows[tree] = left_out(trees[tree], tree);
  });
  return rows;
}

RowBits RowDraws::left_out(const Tree& tree, std::size_t number) const {
  auto counts = sample(tree.rates_digest != 0, number);
  if (tree.drew_counts) {
    // A line stands for rows that are alike. It is out of bag if every draw missed the first.
    Random random = tree_stream(*params_, number, TreeStream::copies);
    for (std::size_t row = 0; row < counts.size(); ++row) {
      if (counts[row] > 0 && random.fraction() < std::pow(1 - (1 / rates_[row]), counts[row]))
        counts[row] = 0;
    }
  }
  RowBits words(block_count(counts.size(), 64));
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const std::uint64_t is_out =
        (counts[row] == 0 ? 1U : 0U) & (data_->sample_weight(row) > 0 ? 1U : 0U);
    words[row / 64] |= is_out << (row % 64);
  }
  return words;
}

}  // namespace hingewood::forest
