#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "core/buffer.hpp"
#include "tree/criteria/scorer.hpp"

/// The measures (see `CutSearch`) of regression that need only sums.
namespace hingewood::tree {

/// What the members of a node, a side or a bin add up to. `extra` is the term that makes a cost
/// out of the other two.
struct ValueSums {
  double weight = 0;
  double sum = 0;
  double extra = 0;
};

/// Sums are of the targets less the node's mean, so an offset of 1e9 costs no digits.
struct SquaredError {
  static constexpr bool is_centred = true;

  static double extra(double weight, double value) { return weight * value * value; }
  static double cost(const ValueSums& side) {
    return side.weight > 0 ? side.extra - (side.sum * side.sum / side.weight) : 0;
  }

  // The node's sum is zero, so the right side's is minus the left side's.
  static bool may_beat(const ValueSums& left, const ValueSums& total, double to_beat) {
    return left.sum * left.sum * total.weight >
           to_beat * (left.weight * (total.weight - left.weight));
  }
  static double gain(const ValueSums& left, const ValueSums& total) {
    return left.sum * left.sum * total.weight / (left.weight * (total.weight - left.weight));
  }

  /// No cut within the bin gains more. By Cauchy and Schwarz, the sum of any of its members is
  /// within `reach` of half the bin's.
  static double bound(const ValueSums& left, const ValueSums& bin, const ValueSums& total) {
    const double reach = std::sqrt(bin.weight * bin.extra) / 2;
    const double sum = std::abs(left.sum + (bin.sum / 2)) + reach;
    const double lightest = std::min(left.weight, total.weight - left.weight - bin.weight);
    return lightest > 1e-6 * total.weight ? gain({lightest, sum}, total) : total.extra;
  }
};

/// Half the Poisson deviance, of targets divided by the node's mean.
struct PoissonDeviance {
  static constexpr bool is_centred = false;

  static double extra(double weight, double value) { return fit(weight, weight * value); }

  /// The linear term cancels in every gain. With it, targets near the mean lose no digits, and so
  /// rounding breaks no tie.
  static double fit(double weight, double sum) {
    if (sum <= 0 || weight <= 0) return weight;
    const double excess = sum - weight;
    const bool is_near = std::abs(excess) < weight / 8;
    return (sum * (is_near ? std::log1p(excess / weight) : std::log(sum / weight))) - excess;
  }
  static double cost(const ValueSums& side) { return side.extra - fit(side.weight, side.sum); }

  static bool may_beat(const ValueSums& left, const ValueSums& total, double to_beat) {
    return gain(left, total) > to_beat;
  }

  /// A side may not predict zero, whose deviance on any other target is infinite.
  static double gain(const ValueSums& left, const ValueSums& total) {
    if (std::min(left.sum, total.sum - left.sum) <= 1e-13 * total.sum)
      return -std::numeric_limits<double>::infinity();
    return fit(left.weight, left.sum) + fit(total.weight - left.weight, total.sum - left.sum) -
           fit(total.weight, total.sum);
  }
};

template <class Loss>
class SummedValues {
 public:
  using Cell = double;
  static constexpr bool additive = true;

  NodeTotals load(std::span<const Row> rows, std::span<const double> values,
                  std::span<const double> weights) {
    if (rows.size() == 1) return {weights[rows[0]], {values[rows[0]], 0}, true};
    members_.reset(rows.size() + simd::node_padding);
    members_.reset(rows.size());
    ValueSums* members = members_.data();
    const double first = values[rows[0]];
    // Targets that are not negative add up without cancelling.
    const double origin = Loss::is_centred ? first : 0;
    double weight = 0;
    double sum = 0;
    bool varies = false;
    for (std::size_t member = 0; member < rows.size(); ++member) {
      const double offset = values[rows[member]] - origin;
      members[member].weight = weights[rows[member]];
      members[member].sum = offset;
      weight += members[member].weight;
      sum += members[member].weight * offset;
      varies |= values[rows[member]] != first;
    }
    if (!varies) return {weight, {first, 0}, true};
    const double mean_offset = sum / weight;
    mean_ = origin + mean_offset;
    ValueSums total = {.weight = weight};
    for (std::size_t member = 0; member < rows.size(); ++member) {
      ValueSums& each = members[member];
      const double value = Loss::is_centred ? each.sum - mean_offset : values[rows[member]] / mean_;
      each.sum = each.weight * value;
      each.extra = Loss::extra(each.weight, value);
      total.sum += each.sum;
      total.extra += each.extra;
    }
    total_ = total;
    return {weight, {mean_, cost() / weight}, false};
  }

  struct Cursor {
    const ValueSums* members;
    ValueSums total;
    double mean;
    ValueSums left = {};

    void move(std::uint32_t member) { add_to(left, members[member]); }
    void move_bin(const double* bin) { add_to(left, {bin[0], bin[1], bin[2]}); }

    /// Costs are in units of the mean where the targets are divided by it.
    [[nodiscard]] double unit() const { return Loss::is_centred ? 1 : mean; }
    [[nodiscard]] bool may_beat(double to_beat) const {
      return Loss::may_beat(left, total, to_beat / unit());
    }
    [[nodiscard]] double gain() const { return unit() * Loss::gain(left, total); }

    /// Adding rows to a side never lowers its cost, so leaving the bin's rows out bounds the gain.
    [[nodiscard]] double bound(const double* bin) const {
      const ValueSums beyond = {total.weight - left.weight - bin[0], total.sum - left.sum - bin[1],
                                total.extra - left.extra - bin[2]};
      const double most = unit() * (Loss::cost(total) - Loss::cost(left) - Loss::cost(beyond));
      if constexpr (Loss::is_centred)
        return std::min(most, Loss::bound(left, {bin[0], bin[1], bin[2]}, total));
      return most;
    }

    [[nodiscard]] double value(double average) const {
      return Loss::is_centred ? mean + average : mean * average;
    }
    [[nodiscard]] double left_weight() const { return left.weight; }
    [[nodiscard]] double left_value() const { return value(left.sum / left.weight); }
    [[nodiscard]] double right_value() const {
      return value((total.sum - left.sum) / (total.weight - left.weight));
    }
    [[nodiscard]] double left_key(std::size_t /*order*/) const { return left.sum / left.weight; }
    [[nodiscard]] double left_cost() const { return unit() * Loss::cost(left); }
  };

  [[nodiscard]] Cursor cursor() const { return {members_.data(), total_, mean_}; }
  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] double weight() const { return total_.weight; }
  [[nodiscard]] double cost() const { return std::max(cursor().unit() * Loss::cost(total_), 0.0); }
  /// Writes the gain of the cut after each of the `sorted` members but the last, as
  /// `simd::NodeKernels::squared_error_gains` does, and returns the highest. Both are padded.
  double gains_in_order(std::span<const CodedMember> sorted, double* gains)
    requires std::is_same_v<Loss, SquaredError>
  {
    const std::size_t count = sorted.size() - 1;
    if (left_weights_.size() < count + simd::node_padding)
      left_weights_.resize(2 * (count + simd::node_padding));
    const ValueSums* members = members_.data();
    double* weights = left_weights_.data();
    double weight = 0;
    double sum = 0;
    for (std::size_t place = 0; place < count; ++place) {
      const ValueSums& each = members[sorted[place].member];
      weights[place] = weight += each.weight;
      gains[place] = sum += each.sum;
    }
    return kernels_.squared_error_gains(
        {&sorted.front().member, count, weights, gains, total_.weight});
  }

  /// The gain of the best cut in the order of the targets themselves, which no column can beat.
  /// It is infinite unless the node is so small that some column is likely to reach it.
  [[nodiscard]] double max_gain() const {
    constexpr std::size_t most_members = 7;
    const std::size_t count = size();
    if (count <= 2 || count > most_members) return std::numeric_limits<double>::infinity();
    std::array<double, most_members> values;
    for (std::size_t member = 0; member < count; ++member)
      values[member] = members_[member].sum / members_[member].weight;
    double best = 0;
    for (std::size_t cut = 0; cut < count; ++cut) {
      ValueSums left;
      double rest = 0;
      for (std::size_t member = 0; member < count; ++member) {
        const double is_left = values[member] <= values[cut];
        left.weight += is_left * members_[member].weight;
        left.sum += is_left * members_[member].sum;
        rest += 1 - is_left;
      }
      best = std::max(best, rest > 0 ? Loss::gain(left, total_) : 0);
    }
    return best;
  }

  static constexpr std::size_t bin_width() { return 3; }
  static constexpr std::size_t order_count() { return 1; }

  void add(double* __restrict bin, std::uint32_t member) const {
    bin[0] += members_[member].weight;
    bin[1] += members_[member].sum;
    bin[2] += members_[member].extra;
  }

  void add_all(double* __restrict bins, std::span<const Code> codes, Code low,
               unsigned shift) const {
    for (std::uint32_t member = 0; member < codes.size(); ++member) {
      add(bins + (((codes[member] - low) >> shift) * bin_width()), member);
    }
  }

  /// A gain does not depend on `extra`.
  void sum_left(double* bin, std::span<const Code> codes, Code cut) const {
    kernels_.sum_left_values(codes.data(), codes.size(), cut, &members_.data()->weight, bin);
    bin[2] = 0;
  }

  void complement(double* bin) const {
    bin[0] = total_.weight - bin[0];
    bin[1] = total_.sum - bin[1];
    bin[2] = total_.extra - bin[2];
  }

 private:
  static void add_to(ValueSums& sums, const ValueSums& more) {
    sums.weight += more.weight;
    sums.sum += more.sum;
    sums.extra += more.extra;
  }

  Buffer<ValueSums> members_;
  std::vector<double> left_weights_;
  simd::NodeKernels kernels_ = simd::node_kernels();
  ValueSums total_;
  double mean_ = 0;
};

}  // namespace hingewood::tree
