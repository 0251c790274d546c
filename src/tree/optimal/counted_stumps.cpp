#include "tree/optimal/counted_stumps.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "simd/vectorised.hpp"

namespace hingewood::tree {

/// Tries one pair of classes, either way round. `right` is the weight to beat, and then that of the
/// rows which the best `cut` gets right.
template <bool Weighted>
class CountedStumps::PairSearch {
 public:
  struct Side {
    const Word* members;
    Cost weight;
    Cost total;

    [[nodiscard]] Cost weigh(Word bits) const {
      return Weighted ? weight * std::popcount(bits) : std::popcount(bits);
    }
  };

  PairSearch(const CountedStumps& stumps, const RowSet& set, std::size_t min_rows, Cost& right,
             Cut& cut)
      : stumps_(&stumps),
        rows_(&set),
        set_(set.data()),
        min_rows_(min_rows),
        words_(stumps.sorted_->words()),
        right_(&right),
        cut_(&cut) {}

  /// `bounds` has room for two numbers for each order.
  void run(const Side& first, const Side& second, std::span<Cost> bounds) const {
    for (std::size_t order = 0; 2 * order < bounds.size(); ++order) {
      Cost lead = 0;
      Cost highest = 0;
      Cost lowest = 0;
      for (std::size_t word = order * words_; word < (order + 1) * words_; ++word) {
        const Cost gained = first.weigh(set_[word] & first.members[word]);
        const Cost lost = second.weigh(set_[word] & second.members[word]);
        highest = std::max(highest, lead + gained);
        lowest = std::min(lowest, lead - lost);
        lead += gained - lost;
      }
      bounds[2 * order] = second.total + highest;
      bounds[(2 * order) + 1] = first.total - lowest;
    }
    for (auto top = std::ranges::max_element(bounds); *top > *right_;
         top = std::ranges::max_element(bounds)) {
      const auto index = static_cast<std::size_t>(top - bounds.begin());
      const Side& left = index % 2 == 0 ? first : second;
      const Side& other = index % 2 == 0 ? second : first;
      const Places places = allowed_places(index / 2);
      // The likeliest word first, so that few on the way up to it can still win.
      sweep(places, left, other, *top - 1, true);
      if (std::exchange(*top, 0) > *right_) sweep(places, left, other, 0, false);
    }
  }

 private:
  /// Those of an order after which a cut may be made, as bits of a `RowSet`.
  struct Places {
    std::size_t order;
    std::size_t begin;
    std::size_t end;

    [[nodiscard]] Word in(std::size_t word) const {
      const auto below = [&](std::size_t bit) {
        const std::size_t count = bit - std::min(bit, word * word_bits);
        return count >= word_bits ? ~Word{0} : (Word{1} << count) - 1;
      };
      return below(end) & ~below(begin);
    }
  };

  [[nodiscard]] Places allowed_places(std::size_t order) const {
    const SortedRows& sorted = *stumps_->sorted_;
    const std::size_t first = order * words_ * word_bits;
    // A cut with an empty side never wins.
    if (min_rows_ == 1) return {order, first, first + sorted.size()};
    const CutRange cuts = sorted.cuts_of(*rows_, order, min_rows_);
    return {order, first + sorted.start(order, cuts.first) - 1,
            first + sorted.start(order, cuts.last)};
  }

  void sweep(const Places& places, const Side& left, const Side& other, Cost above,
             bool once) const {
    const std::size_t order = places.order;
    Cost before = other.total;
    above = std::max(above, *right_);
    for (std::size_t word = order * words_; word < (order + 1) * words_; ++word) {
      const Word own = set_[word] & left.members[word];
      const Word others = set_[word] & other.members[word];
      const Cost most = before + left.weigh(own);
      if (most > above) [[unlikely]] {
        open(word, stumps_->ends_[word] & places.in(word), left, own, other, others, before);
        if (once) return;
        above = *right_;
      }
      before = most - other.weigh(others);
    }
  }

  /// The lead peaks at the first cut of the word, or at the first after one of its `own` rows.
  void open(std::size_t word, Word ends, const Side& left, Word own, const Side& other, Word others,
            Cost before) const {
    const Word starts = own | 1U;
    Word peaks = ((~ends + (starts & ~ends)) | starts) & ends;
    peaks &= ~((peaks & ~others) >> 1U);
    const Cost most = before + left.weigh(own);
    while (peaks != 0) {
      const Word upto = peaks ^ (peaks - 1);
      const Cost lost = other.weigh(others & upto);
      if (most - lost <= *right_) return;
      const Cost right = before + left.weigh(own & upto) - lost;
      if (right > *right_) {
        const std::size_t order = word / words_;
        const std::size_t place = (word % words_ * word_bits) + std::countr_zero(peaks);
        *right_ = right;
        *cut_ = {static_cast<std::uint32_t>(order), stumps_->sorted_->ranks(order)[place] + 1};
      }
      peaks &= peaks - 1;
    }
  }

  const CountedStumps* stumps_;
  const RowSet* rows_;
  const Word* set_;
  std::size_t min_rows_;
  std::size_t words_;
  Cost* right_;
  Cut* cut_;
};

CountedStumps::CountedStumps(const SortedRows& sorted, std::span<const std::int32_t> classes,
                             std::span<const Cost> weights)
    : sorted_(&sorted), members_(weights.size(), RowSet(sorted.all().size())), ends_(members_[0]) {
  for (const Cost weight : weights) unit_ = std::gcd(unit_, std::max<Cost>(weight, 0));
  for (const Cost weight : weights) weights_.push_back(weight < 0 ? 1 : weight / unit_);
  for (std::size_t order = 0; order < sorted.orders(); ++order) {
    const auto rows = sorted.rows(order);
    const auto ranks = sorted.ranks(order);
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const std::size_t word = (order * sorted.words()) + (place / word_bits);
      const Word bit = Word{1} << (place % word_bits);
      members_[classes[rows[place]]][word] |= bit;
      ends_[word] |= place + 1 < rows.size() && ranks[place] != ranks[place + 1] ? bit : 0;
    }
  }
}

void CountedStumps::weigh(const RowSet& set, std::span<Cost> totals) const {
  simd::vectorised([&] {
    for (std::size_t label = 0; label < members_.size(); ++label) {
      Cost count = 0;
      for (std::size_t word = 0; word < sorted_->words(); ++word)
        count += std::popcount(set[word] & members_[label][word]);
      totals[label] = count * weights_[label] * unit_;
    }
  });
}

Stump CountedStumps::best(const RowSet& set, Cost price, std::size_t min_rows) const {
  std::array<Cost, most_classes> room = {};
  const auto totals = std::span(room).first(members_.size());
  weigh(set, totals);
  const Cost total = std::reduce(totals.begin(), totals.end());
  const Cost leaf = total - std::ranges::max(totals) + price;
  if (leaf <= 2 * price) return {leaf};

  Cost right = (std::ranges::max(totals) + price) / unit_;
  Cut cut;
  std::vector<Cost> bounds(2 * sorted_->orders());
  const auto try_pairs = [&]<bool Weighted>(const PairSearch<Weighted>& search) {
    using Side = typename PairSearch<Weighted>::Side;
    std::array<Side, most_classes> all;
    const auto sides = std::span(all).first(totals.size());
    for (std::size_t label = 0; label < sides.size(); ++label)
      sides[label] = {members_[label].data(), weights_[label], totals[label] / unit_};
    std::ranges::sort(sides, std::greater(), &Side::total);
    for (auto first = sides.begin(); first != sides.end(); ++first) {
      for (auto second = first + 1; second != sides.end() && first->total + second->total > right;
           ++second)
        simd::vectorised([&] { search.run(*first, *second, bounds); });
    }
  };
  if (std::ranges::count(weights_, 1) == std::ssize(weights_)) {
    try_pairs(PairSearch<false>(*this, set, min_rows, right, cut));
  } else {
    try_pairs(PairSearch<true>(*this, set, min_rows, right, cut));
  }
  return {cut.rank == 0 ? leaf : total - (right * unit_) + (2 * price), cut};
}

}  // namespace hingewood::tree
