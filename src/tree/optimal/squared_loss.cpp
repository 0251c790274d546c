#include <algorithm>
#include <cmath>
#include <vector>

#include "simd/vectorised.hpp"
#include "tree/optimal/loss.hpp"

namespace hingewood::tree {
namespace {

class SquaredLoss final : public Loss {
 public:
  SquaredLoss(const SortedRows& sorted, const TreeData& data, double scale)
      : sorted_(&sorted), data_(&data), scale_(scale) {}

  [[nodiscard]] Cost leaf_error(const RowSet& set) const override {
    return to_cost(moments_of(set, 0, [](Code) { return true; }).squares);
  }

  [[nodiscard]] Cost floor(const RowSet& /*set*/, std::size_t /*leaves*/,
                           Cost price) const override {
    return price;
  }

  [[nodiscard]] Stump best_stump(const RowSet& set, Cost price,
                                 std::size_t min_rows) const override {
    const Moments all = moments_of(set, 0, [](Code) { return true; });
    const Stump leaf = {to_cost(all.squares) + price};
    double gain = static_cast<double>(price) / scale_;
    if (all.squares <= gain || all.rows < 2 * min_rows) return leaf;
    Cut cut;
    for (std::uint32_t order = 0; order < sorted_->orders(); ++order)
      simd::vectorised([&] { try_order(set, order, all, min_rows, gain, cut); });
    if (cut.rank == 0) return leaf;
    double error = all.squares - gain;
    if (error < all.squares / 100) {  // The difference has lost digits.
      error = moments_of(set, cut.order, [&](Code rank) { return rank < cut.rank; }).squares +
              moments_of(set, cut.order, [&](Code rank) { return rank >= cut.rank; }).squares;
    }
    const Stump split = {to_cost(error) + (2 * price), cut};
    return split.cost < leaf.cost ? split : leaf;
  }

 private:
  struct Moments {
    std::size_t rows = 0;
    double weight = 0;
    double mean = 0;
    double squares = 0;  ///< About the mean.
  };

  /// Errors far beyond the first tree's all count alike.
  [[nodiscard]] Cost to_cost(double squares) const {
    return std::llround(std::min(squares * scale_, 0x1p56));
  }

  [[nodiscard]] Moments moments_of(const RowSet& set, std::size_t order, const auto& counts) const {
    const auto for_each_row = [&](const auto& visit) {
      for_each_place(sorted_->bits(set, order), [&](std::size_t place) {
        const Row row = sorted_->rows(order)[place];
        if (counts(sorted_->ranks(order)[place])) visit(data_->weights[row], data_->values[row]);
      });
    };
    Moments own;
    double first = 0;  // Sums from it are exact for equal values.
    for_each_row([&](double weight, double value) {
      if (own.rows++ == 0) first = value;
      own.weight += weight;
      own.mean += weight * (value - first);
    });
    own.mean = first + (own.mean / own.weight);
    for_each_row([&](double weight, double value) {
      own.squares += weight * (value - own.mean) * (value - own.mean);
    });
    return own;
  }

  /// A cut gains the square of one side's sum about the mean, over the sides' harmonic weight.
  void try_order(const RowSet& set, std::uint32_t order, const Moments& all, std::size_t min_rows,
                 double& gain, Cut& cut) const {
    const Row* rows = sorted_->rows(order).data();
    const Code* ranks = sorted_->ranks(order).data();
    const double* weights = data_->weights.data();
    const double* values = data_->values.data();
    double to_beat = gain / all.weight;
    double sum = 0;
    double left = 0;
    std::size_t count = 0;
    std::size_t previous = 0;
    for_each_place(sorted_->bits(set, order), [&](std::size_t place) {
      if (sum * sum > to_beat * left * (all.weight - left) && ranks[place] != ranks[previous] &&
          count >= min_rows && all.rows - count >= min_rows && left < all.weight) [[unlikely]] {
        to_beat = sum * sum / (left * (all.weight - left));
        gain = to_beat * all.weight;
        cut = {order, ranks[place]};
      }
      const Row row = rows[place];
      sum += weights[row] * (values[row] - all.mean);
      left += weights[row];
      ++count;
      previous = place;
    });
  }

  const SortedRows* sorted_;
  const TreeData* data_;
  double scale_;
};

}  // namespace

std::unique_ptr<Loss> make_squared_loss(const SortedRows& sorted, const TreeData& data,
                                        double scale) {
  return std::make_unique<SquaredLoss>(sorted, data, scale);
}

}  // namespace hingewood::tree
