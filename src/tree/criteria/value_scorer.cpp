#include "tree/criteria/absolute_error.hpp"
#include "tree/criteria/measure_scorer.hpp"
#include "tree/criteria/value_measures.hpp"

namespace hingewood::tree {
namespace {

template <class Measure>
class ValueScorer final : public MeasureScorer<ValueScorer<Measure>> {
 public:
  ValueScorer(const TreeData& data, std::span<const double> weights)
      : sorter_(weights.size()), values_(data.values), weights_(weights) {}

  NodeTotals totals_of(std::span<const Row> rows) { return measure_.load(rows, values_, weights_); }

  [[nodiscard]] double max_gain(double cost) const override {
    if constexpr (std::is_same_v<Measure, SummedValues<SquaredError>>)
      return std::min(measure_.max_gain(), cost);
    return cost;
  }

  bool try_cuts(const NodeCodes& column, BestSplit& record) override {
    return search_.cuts().try_cuts(column, record);
  }

  template <class Visit>
  auto visit(const Visit& visit) {
    return visit(search_);
  }

 private:
  CodeSorter sorter_;
  std::span<const double> values_;
  std::span<const double> weights_;
  Measure measure_;
  MeasureSearch<Measure> search_{measure_, sorter_};
};

}  // namespace

std::unique_ptr<Scorer> make_value_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights) {
  if (criterion == Criterion::absolute_error)
    return std::make_unique<ValueScorer<AbsoluteError>>(data, weights);
  if (criterion == Criterion::poisson)
    return std::make_unique<ValueScorer<SummedValues<PoissonDeviance>>>(data, weights);
  return std::make_unique<ValueScorer<SummedValues<SquaredError>>>(data, weights);
}

}  // namespace hingewood::tree
