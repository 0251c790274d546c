#include "tree/split/split_finder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hingewood::tree {
namespace {

/// The highest code of a number, or the lowest code if all are missing.
Code highest_present(const NodeCodes& node, Code missing) {
  if (node.high != missing) return node.high;
  Code high = node.low;
  for (const Code code : node.codes) high = std::max(high, code == missing ? 0 : code);
  return high;
}

/// A code that divides the node's numbers as `threshold` does, which is at least the lowest and
/// below that of `high`. Neither search branches on the values, which are as good as random.
Code cut_at(double threshold, const double* values, const NodeCodes& node, Code high) {
  Code cut = node.low;
  if (constexpr std::size_t most_compared = 48; node.codes.size() <= most_compared) {
    for (const Code given : node.codes) {
      const Code code = std::min(given, high);
      cut = std::max(cut, code & -static_cast<Code>(values[code] <= threshold));
    }
    return cut;
  }
  for (Code span = high - node.low; span > 1; span -= span / 2)
    cut += (span / 2) & -static_cast<Code>(values[cut + (span / 2)] <= threshold);
  return cut;
}

}  // namespace

SplitFinder::SplitFinder(const CodedColumns& columns, const GrowthRules& rules,
                         std::vector<std::size_t> pool, std::size_t most_rows, Scorer& scorer,
                         Random random)
    : columns_(&columns),
      rules_(&rules),
      scorer_(&scorer),
      random_(random),
      reader_(columns),
      pool_(std::move(pool)),
      is_constant_(columns.size()),
      codes_(most_rows + simd::node_padding),
      best_codes_(codes_.size()),
      recoded_(codes_.size()) {}

void SplitFinder::prepare_depth_first(const TreeData& data, std::span<const double> weights,
                                      std::span<const Row> rows) {
  if (rules_->multiway) return;
  if (SparseCounts::are_worthwhile(*columns_, rows.size(), rules_->max_features))
    sparse_.emplace(*columns_, rows);
  const bool counts = scorer_->counts_classes();
  if (counts && rules_->directions.empty() &&
      IndicatorCounts::are_worthwhile(*columns_, data.class_count, rules_->max_features)) {
    indicators_.emplace(columns_->indicators(), data, weights, rows);
  }
  const bool is_screened = counts && rules_->criterion == Criterion::gini && rules_->min_rows == 1;
  if (tries_all() && !is_screened && !rules_->random_cuts) subtree_.emplace(*columns_, pool_);
}

bool SplitFinder::find(std::span<const Row> rows, double cost, std::size_t& constants,
                       BestSplit& record) {
  reader_.enter(rows);
  if (subtree_) subtree_->enter(rows, reader_);
  node_size_ = rows.size();
  // Poisson's gains are of the targets' ratios, and have fewer digits where those are near 1.
  record.tie = (rules_->criterion == Criterion::poisson ? 1e-10 : 1e-12) * cost;
  record.to_beat = -cost;  // Finite for the sake of the arithmetic, and below every gain.
  // The closer bound depends on the count of rows, and stopping by it would change later draws.
  const double most = rules_->multiway || rules_->random_cuts ? cost : scorer_->max_gain(cost);
  if (rules_->shuffles_columns || !tries_all()) {
    try_drawn(most, constants, record);
  } else {
    try_all(most, constants, record);
  }
  return record.to_beat != -cost;
}

void SplitFinder::try_all(double max_gain, std::size_t& constants, BestSplit& record) {
  for (; constants_.size() > constants; constants_.pop_back()) is_constant_[constants_.back()] = 0;
  for (std::size_t turn = 0; turn < pool_.size() && record.to_beat < max_gain; ++turn) {
    const std::size_t column = pool_[turn];
    if (is_constant_[column] != 0 || try_column(column, record)) continue;
    is_constant_[column] = 1;
    constants_.push_back(column);
  }
  constants = constants_.size();
}

void SplitFinder::try_drawn(double max_gain, std::size_t& constants, BestSplit& record) {
  // Constant columns move to the front of the pool, and a few of them do not count as tried. Past
  // those it is as if all columns were drawn from, or the trees of sparse data would be too alike.
  const std::size_t wanted = rules_->max_features;
  const std::size_t spare = std::min<std::size_t>(3 * wanted, 24);
  const std::size_t limit = constants + spare + wanted - (wanted * constants / pool_.size());
  for (std::size_t turn = constants; turn < pool_.size() && record.to_beat < max_gain; ++turn) {
    const std::size_t tried = turn - constants;
    if (tried >= wanted || (tried > 0 && turn >= limit)) break;
    std::swap(pool_[turn], pool_[turn + random_.below(pool_.size() - turn)]);
    if (!try_column(pool_[turn], record)) std::swap(pool_[turn], pool_[constants++]);
  }
}

void SplitFinder::follow_split(std::span<const Row> left, std::span<const Row> right) {
  if (indicators_) indicators_->divide(left, right);
  if (sparse_) sparse_->divide(left, right);
  if (subtree_) subtree_->divide(left.size());
}

NodeCodes SplitFinder::codes(std::span<const Row> rows, std::size_t column) {
  if (!best_.codes.empty() && column == split_.column) return std::exchange(best_, {});
  reader_.enter(rows);
  return reader_.read(column, codes_.data());
}

void SplitFinder::keep_cut(Code cut, bool missing_left, std::optional<double> threshold) {
  split_.cut = cut;
  split_.missing_left = missing_left;
  split_.threshold = threshold;
  split_.categories.clear();
  split_.has_branches = false;
  best_ = {};
}

bool SplitFinder::try_column(std::size_t column, BestSplit& record) {
  if (sparse_ && sparse_->of(column).cells == 0) return false;
  const double to_beat = record.to_beat;
  const bool varies = try_splits(column, record);
  if (record.to_beat != to_beat) split_.column = column;
  return varies;
}

bool SplitFinder::try_splits(std::size_t column, BestSplit& record) {
  const CodedColumn& coded = (*columns_)[column];
  record.direction = rules_->directions.empty() ? 0 : static_cast<int>(rules_->directions[column]);
  if (indicators_ && coded.indicator) {
    const double to_beat = record.to_beat;
    const bool varies = scorer_->try_indicator(indicators_->of(*coded.indicator), record);
    const auto threshold =
        varies && rules_->random_cuts ? std::optional(draw_threshold(coded, 0, 1)) : std::nullopt;
    if (record.to_beat != to_beat) keep_cut(0, false, threshold);
    return varies;
  }
  if (const auto sorted = subtree_ ? subtree_->sorted(column) : std::span<const CodedMember>();
      !sorted.empty()) {
    if (sorted.front().code == sorted.back().code) return false;
    if (scorer_->try_sorted_cuts(sorted, record)) keep_cut(record.cut, false);
    return true;
  }
  if (const auto* sparse = std::get_if<SparseCodes>(&coded.cells)) {
    const auto count = sparse_ ? sparse_->of(column) : SparseCounts::Count{.cells = ~0U};
    const auto listed = count.cells == 1 ? reader_.read_lone(count.row, count.code)
                                         : reader_.read_sparse(*sparse, count.cells);
    if (listed.empty()) return false;
    if (listed.size() < node_size_ && !coded.has_missing && !coded.is_categorical &&
        !rules_->random_cuts) {
      if (scorer_->try_sparse_cuts(listed, sparse->zero, record)) keep_cut(record.cut, false);
      return true;
    }
  }
  const NodeCodes node = reader_.read(column, codes_.data());
  if (node.low == node.high) return false;
  const bool improves = coded.is_categorical  ? try_categories(coded, node, record)
                        : rules_->random_cuts ? try_random_cut(coded, node, record)
                                              : try_numbers(coded, node, record);
  if (improves) {
    best_ = node;
    std::swap(codes_, best_codes_);
  }
  return true;
}

template <class Recode>
NodeCodes SplitFinder::recoded(const NodeCodes& node, Code low, Code high, const Recode& recode) {
  std::ranges::transform(node.codes, recoded_.data(), recode);
  return {{recoded_.data(), node.codes.size()}, low, high};
}

bool SplitFinder::try_numbers(const CodedColumn& column, const NodeCodes& node, BestSplit& record) {
  const Code missing = column.missing_code();
  // Missing values have the last code, so here they go right, at last alone.
  bool improves = scorer_->try_cuts(node, record);
  if (improves) keep_cut(record.cut, false);
  if (node.high != missing) return improves;

  const Code high = highest_present(node, missing);
  if (high == node.low) return improves;
  // Taken for the lowest value, they go left with it and with every other.
  if (scorer_->try_cuts(recoded(node, node.low, high,
                                [&](Code code) { return code == missing ? node.low : code; }),
                        record)) {
    keep_cut(record.cut, true);
    improves = true;
  }
  return improves;
}

double SplitFinder::draw_threshold(const CodedColumn& column, Code low, Code high) {
  const double lowest = column.values[low];
  const double highest = column.values[high];
  const double share = random_.fraction();
  const double drawn = ((1 - share) * lowest) + (share * highest);  // Their span may overflow.
  return drawn < highest ? std::max(drawn, lowest) : lowest;
}

bool SplitFinder::try_random_cut(const CodedColumn& column, const NodeCodes& node,
                                 BestSplit& record) {
  const Code missing = column.missing_code();
  const Code high = highest_present(node, missing);
  std::optional<double> threshold;
  Code cut = high;
  bool missing_left = false;
  if (high > node.low) {
    threshold = draw_threshold(column, node.low, high);
    cut = cut_at(*threshold, column.values.data(), node, high);
    missing_left = node.high == missing && random_.below(2) == 0;
  }
  const auto lowered = [&](Code code) { return code == missing ? node.low : code; };
  const NodeCodes tried = missing_left ? recoded(node, node.low, high, lowered) : node;
  if (!scorer_->try_cut(tried.codes, cut, record)) return false;
  keep_cut(cut, missing_left, threshold);
  return true;
}

bool SplitFinder::try_categories(const CodedColumn& column, const NodeCodes& node,
                                 BestSplit& record) {
  // Missing is one more category. Those in the node are numbered from zero.
  NodeSplit split;
  local_codes_.resize(
      std::max<std::size_t>(local_codes_.size(), column.missing_code() + std::size_t{1}));
  for (const Code code : node.codes) {
    if (std::exchange(local_codes_[code], 1) == 0) split.categories.push_back(code);
  }
  std::ranges::sort(split.categories);
  const auto count = static_cast<Code>(split.categories.size());
  const bool draws = rules_->random_cuts && !rules_->multiway;
  if (draws) {
    split.goes_left.resize(count);
    while (std::ranges::count(split.goes_left, true) % count == 0) {
      for (Code local = 0; local < count; ++local) split.goes_left[local] = random_.below(2) == 0;
    }
  }
  for (Code local = 0; local < count; ++local) {
    local_codes_[split.categories[local]] =
        draws ? static_cast<Code>(!split.goes_left[local]) : local;
  }
  const NodeCodes local =
      recoded(node, 0, draws ? 1 : count - 1, [&](Code code) { return local_codes_[code]; });
  for (const Code code : split.categories) local_codes_[code] = 0;

  if (draws) {
    if (!scorer_->try_cut(local.codes, 0, record)) return false;
  } else if (rules_->multiway) {
    if (!scorer_->try_branches(local, record)) return false;
    split.has_branches = true;
  } else {
    auto goes_left = scorer_->try_subsets(local, record);
    if (!goes_left) return false;
    split.goes_left = std::move(*goes_left);
    if (!split.goes_left.front()) split.goes_left.flip();  // So that rules read in order.
  }
  split_ = std::move(split);
  return true;
}

}  // namespace hingewood::tree
