#include "tree/absolute_error.hpp"
#include "tree/measure_scorer.hpp"
#include "tree/value_measures.hpp"

namespace hingewood {
namespace {

template <class Measure>
class ValueNode {
 public:
  ValueNode(const TreeData& data, std::span<const double> weights, CodeSorter& sorter,
            Buffer<CodedMember>& listed)
      : values_(data.values), weights_(weights), search_(measure_, sorter, listed) {}

  NodeTotals load(std::span<const Row> rows) { return measure_.load(rows, values_, weights_); }

  [[nodiscard]] double most_gain() const
    requires std::is_same_v<Measure, SummedValues<SquaredError>>
  {
    return measure_.most_gain();
  }

  template <class Visit>
  auto visit(const Visit& visit) {
    return visit(search_);
  }

 private:
  std::span<const double> values_;
  std::span<const double> weights_;
  Measure measure_;
  MeasureSearch<Measure> search_;
};

template <class Measure>
std::unique_ptr<Scorer> make(const TreeData& data, std::span<const double> weights) {
  return std::make_unique<MeasureScorer<ValueNode<Measure>>>(data, weights);
}

}  // namespace

std::unique_ptr<Scorer> make_value_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights) {
  if (criterion == Criterion::absolute_error) return make<AbsoluteError>(data, weights);
  if (criterion == Criterion::poisson) return make<SummedValues<PoissonDeviance>>(data, weights);
  return make<SummedValues<SquaredError>>(data, weights);
}

}  // namespace hingewood
