#include <algorithm>
#include <numeric>

#include "tree/class_measures.hpp"
#include "tree/measure_scorer.hpp"

namespace hingewood {
namespace {

template <class Count, class Terms>
class ClassNode {
 public:
  ClassNode(const TreeData& data, std::span<const double> weights, CodeSorter& sorter,
            Buffer<CodedMember>& listed)
      : by_row_(weights.size()),
        by_class_(data.class_count),
        local_labels_(data.class_count),
        many_(node_, std::reduce(weights.begin(), weights.end())),
        pair_(node_),
        many_search_(many_, sorter, listed),
        pair_search_(pair_, sorter, listed) {
    for (std::size_t row = 0; row < weights.size(); ++row) {
      by_row_[row] = {static_cast<std::uint32_t>(data.classes[row]),
                      static_cast<Count>(weights[row])};
    }
  }

  NodeTotals load(std::span<const Row> rows) {
    node_.members.reset(rows.size());
    Member* members = node_.members.data();
    Count* by_class = by_class_.data();
    const Member* by_row = by_row_.data();
    for (std::size_t member = 0; member < rows.size(); ++member) {
      const Member each = members[member] = by_row[rows[member]];
      by_class[each.label] += each.weight;
    }
    const double second = by_class[1];
    node_.totals.resize(by_class_.size() + 1);
    std::uint32_t present = 0;
    Count total = 0;
    for (std::size_t label = 0; label < by_class_.size(); ++label) {
      const Count count = node_.totals[present] = std::exchange(by_class[label], 0);
      local_labels_[label] = present;
      present += count > 0 ? 1 : 0;
      total += count;
    }
    node_.totals.resize(present);
    node_.total = total;
    if (present == 1) return {node_.total, {second / node_.total, 0}, true};
    if (present < by_class_.size()) {
      const std::uint32_t* local = local_labels_.data();
      for (std::size_t member = 0; member < rows.size(); ++member)
        members[member].label = local[members[member].label];
    }
    if (!is_pair()) many_.refresh();
    const double mass = is_pair() ? pair_.mass() : many_.mass();
    return {node_.total, {second / node_.total, mass / node_.total}, false};
  }

  template <class Visit>
  auto visit(const Visit& visit) {
    if constexpr (is_gini) {
      if (is_pair()) return visit(pair_search_);
    }
    return visit(many_search_);
  }

 private:
  using Member = typename ClassMembers<Count>::Member;
  static constexpr bool is_gini = std::is_same_v<Terms, GiniTerms<Count>>;

  [[nodiscard]] bool is_pair() const { return is_gini && node_.totals.size() == 2; }

  Buffer<Member> by_row_;
  std::vector<Count> by_class_;
  std::vector<std::uint32_t> local_labels_;
  ClassMembers<Count> node_;
  ManyClasses<Count, Terms> many_;
  PairGini<Count> pair_;
  MeasureSearch<ManyClasses<Count, Terms>> many_search_;
  MeasureSearch<PairGini<Count>> pair_search_;
};

template <class Count>
std::unique_ptr<Scorer> make(Criterion criterion, const TreeData& data,
                             std::span<const double> weights) {
  if (criterion == Criterion::gini)
    return std::make_unique<MeasureScorer<ClassNode<Count, GiniTerms<Count>>>>(data, weights);
  return std::make_unique<MeasureScorer<ClassNode<Count, EntropyTerms<Count>>>>(data, weights);
}

}  // namespace

std::unique_ptr<Scorer> make_class_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights) {
  // The limit keeps the table of entropies near the size of the data.
  const double most = std::min(8.0 * static_cast<double>(weights.size()), 2e9);
  const auto is_whole = [&](double weight) { return weight == static_cast<std::int32_t>(weight); };
  if (std::reduce(weights.begin(), weights.end()) <= most &&
      std::ranges::all_of(weights, is_whole)) {
    return make<std::int32_t>(criterion, data, weights);
  }
  return make<double>(criterion, data, weights);
}

}  // namespace hingewood
