#include "tree/optimal/counted_stumps.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "simd/leads.hpp"
#include "simd/vectorised.hpp"

namespace hingewood::tree {

/// Tries pairs of classes on one set of rows, and keeps the best cut.
class CountedStumps::PairSearch {
 public:
  struct Side {
    const Word* members;
    Cost weight;
    Cost total;
  };

  /// A cut has to get more weight right than `to_beat`.
  PairSearch(const CountedStumps& stumps, const RowSet& set, std::size_t min_rows, Cost to_beat)
      : stumps_(&stumps),
        set_(&set),
        min_rows_(min_rows),
        words_(stumps.sorted_->words()),
        right_(to_beat) {}

  /// The weight that the best cut gets right.
  [[nodiscard]] Cost right() const { return right_; }
  [[nodiscard]] Cut cut() const { return cut_; }

  /// With either class on the left.
  void run(const Side& first, const Side& second) {
    thread_local Buffer<Cost> room;
    const std::size_t size = set_->size();
    const std::size_t count = 2 * stumps_->sorted_->orders();
    room.reset((2 * size) + count);
    const auto tops = std::span(&room[2 * size], count);
    bound_leads(first, second, room.data(), &room[size], tops.data());
    for (std::size_t index = 0; index < count; ++index)
      tops[index] += (index % 2 == 0 ? second : first).total;
    for (auto top = std::ranges::max_element(tops); *top > right_;
         top = std::ranges::max_element(tops)) {
      const auto index = static_cast<std::size_t>(top - tops.begin());
      const bool is_first = index % 2 == 0;
      sweep(index / 2, is_first ? first : second, is_first ? second : first,
            &room[is_first ? 0 : size], std::exchange(*top, 0));
    }
  }

 private:
  /// As `simd::bound_leads`, by weight.
  void bound_leads(const Side& first, const Side& second, Cost* of_first, Cost* of_second,
                   Cost* highest) const {
    const RowSet& set = *set_;
    if (first.weight == 1 && second.weight == 1) {
      simd::bound_leads({{set.data(), set.size()}, first.members, second.members, words_}, of_first,
                        of_second, highest);
      return;
    }
    for (std::size_t begin = 0; begin < set.size(); begin += words_) {
      Cost lead = 0;
      std::array<Cost, 2> tops = {};
      for (std::size_t word = begin; word < begin + words_; ++word) {
        const Cost gained = first.weight * std::popcount(set[word] & first.members[word]);
        const Cost lost = second.weight * std::popcount(set[word] & second.members[word]);
        tops = {std::max(tops[0], of_first[word] = lead + gained),
                std::max(tops[1], of_second[word] = lost - lead)};
        lead += gained - lost;
      }
      highest = std::ranges::copy(tops, highest).out;
    }
  }

  /// Opens the words of an order whose `leads` could win. The best could get `top` right.
  void sweep(std::size_t order, const Side& left, const Side& other, const Cost* leads, Cost top) {
    const SortedRows& sorted = *stumps_->sorted_;
    // The places after which a cut may be made. One with an empty side never wins.
    std::size_t begin = 0;
    std::size_t end = sorted.size();
    if (min_rows_ > 1) {
      const CutRange cuts = sorted.cuts_of(*set_, order, min_rows_);
      begin = sorted.start(order, cuts.first) - 1;
      end = sorted.start(order, cuts.last);
    }
    const std::size_t first = order * words_;
    const auto open_word = [&](std::size_t word) {
      const auto below = [&](std::size_t place) {
        const std::size_t count = place - std::min(place, word * word_bits);
        return count >= word_bits ? ~Word{0} : (Word{1} << count) - 1;
      };
      open(order, word, stumps_->ends_[first + word] & below(end) & ~below(begin), left, other,
           other.total + leads[first + word]);
    };
    // The likeliest word first, so that few on the way up to it can still win.
    const auto own = std::span(leads + first, words_);
    const auto likeliest =
        static_cast<std::size_t>(std::ranges::find(own, top - other.total) - own.begin());
    open_word(likeliest);
    for (std::size_t word = 0; word < words_; ++word) {
      if (other.total + own[word] > right_ && word != likeliest) [[unlikely]]
        open_word(word);
    }
  }

  /// The lead peaks at the first of the word's `ends`, or at the first after a row of the left
  /// class.
  void open(std::size_t order, std::size_t word, Word ends, const Side& left, const Side& other,
            Cost most) {
    const std::size_t index = (order * words_) + word;
    const Word own = (*set_)[index] & left.members[index];
    const Word others = (*set_)[index] & other.members[index];
    const Word starts = own | 1U;
    Word peaks = ((~ends + (starts & ~ends)) | starts) & ends;
    peaks &= ~((peaks & ~others) >> 1U);
    for (; peaks != 0; peaks &= peaks - 1) {
      const Word upto = peaks ^ (peaks - 1);
      const Cost ceiling = most - (other.weight * std::popcount(others & upto));
      if (ceiling <= right_) return;
      const Cost right = ceiling - (left.weight * std::popcount(own & ~upto));
      if (right <= right_) continue;
      right_ = right;
      cut_ = {static_cast<std::uint32_t>(order),
              stumps_->sorted_->ranks(order)[(word * word_bits) + std::countr_zero(peaks)] + 1};
    }
  }

  const CountedStumps* stumps_;
  const RowSet* set_;
  std::size_t min_rows_;
  std::size_t words_;
  Cost right_;
  Cut cut_;
};

CountedStumps::CountedStumps(const SortedRows& sorted, std::span<const std::int32_t> classes,
                             std::span<const Cost> weights)
    : sorted_(&sorted), members_(weights.size()) {
  ends_.assign(sorted.all().size(), 0);
  for (RowSet& own : members_) own.assign(ends_.size(), 0);
  for (const Cost weight : weights) unit_ = std::gcd(unit_, std::max<Cost>(weight, 0));
  for (const Cost weight : weights) weights_.push_back(weight < 0 ? 1 : weight / unit_);
  for (std::size_t order = 0; order < sorted.orders(); ++order) {
    const auto rows = sorted.rows(order);
    const auto ranks = sorted.ranks(order);
    for (std::size_t begin = 0; begin < rows.size(); begin += word_bits) {
      const std::size_t word = (order * sorted.words()) + (begin / word_bits);
      const std::size_t end = std::min(begin + word_bits, rows.size());
      Word ends = 0;
      Word bit = 1;
      for (std::size_t place = begin; place < end; ++place, bit <<= 1U) {
        members_[classes[rows[place]]][word] |= bit;
        ends |= ranks[place] != ranks[std::min(place + 1, rows.size() - 1)] ? bit : 0;
      }
      ends_[word] = ends;
    }
  }
}

void CountedStumps::weigh(const RowSet& set, std::span<Cost> totals) const {
  simd::vectorised([&] {
    for (std::size_t label = 0; label < members_.size(); ++label) {
      const Word* members = members_[label].data();
      Cost count = 0;
      for (const Word rows : sorted_->bits(set, 0)) count += std::popcount(rows & *members++);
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

  using Side = PairSearch::Side;
  std::array<Side, most_classes> all;
  const auto sides = std::span(all).first(totals.size());
  for (std::size_t label = 0; label < sides.size(); ++label)
    sides[label] = {members_[label].data(), weights_[label], totals[label] / unit_};
  std::ranges::sort(sides, std::greater(), &Side::total);
  PairSearch search(*this, set, min_rows, sides.front().total + (price / unit_));
  for (auto first = sides.begin(); first != sides.end(); ++first) {
    for (auto second = first + 1;
         second != sides.end() && first->total + second->total > search.right(); ++second)
      simd::vectorised([&] { search.run(*first, *second); });
  }
  if (search.cut().rank == 0) return {leaf};
  return {total - (search.right() * unit_) + (2 * price), search.cut()};
}

}  // namespace hingewood::tree
