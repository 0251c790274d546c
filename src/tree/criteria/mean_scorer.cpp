// Several targets: a node's impurity is the mean of theirs (Segal, 1992; De'ath, 2002).

#include <deque>
#include <vector>

#include "tree/criteria/absolute_error.hpp"
#include "tree/criteria/class_measures.hpp"
#include "tree/criteria/measure_scorer.hpp"
#include "tree/criteria/value_measures.hpp"

namespace hingewood::tree {
namespace {

template <class Terms>
struct ClassTarget {
  ClassMembers<double> node;
  ManyClasses<double, Terms> measure{node, 0};

  NodeTotals load(std::span<const Row> rows, const TreeData& data,
                  std::span<const double> weights) {
    node.members.reset(rows.size());
    node.totals.assign(data.class_count, 0);
    node.total = 0;
    bool varies = false;
    for (std::size_t member = 0; member < rows.size(); ++member) {
      const std::int32_t label = data.classes[rows[member]];
      node.members[member] = {static_cast<std::uint32_t>(label), weights[rows[member]]};
      node.totals[label] += weights[rows[member]];
      node.total += weights[rows[member]];
      varies = varies || label != data.classes[rows.front()];
    }
    if (!varies) return {node.total, {}, true};
    measure.refresh();
    return {node.total, {0, measure.cost() / node.total}, false};
  }
};

template <class Measure>
struct ValueTarget {
  Measure measure;

  NodeTotals load(std::span<const Row> rows, const TreeData& data,
                  std::span<const double> weights) {
    return measure.load(rows, data.values, weights);
  }
};

/// The measure (see `CutSearch`) that averages those of the targets. A bin is theirs, in a row.
template <class Target>
class MeanMeasure {
  using Own = decltype(Target::measure);

 public:
  using Cell = double;
  static constexpr bool additive = Own::additive;

  MeanMeasure(const TreeData& data, std::span<const double> weights)
      : weights_(weights),
        targets_(data.target_count()),
        share_(1 / static_cast<double>(data.target_count())) {
    for (std::size_t target = 0; target < targets_.size(); ++target)
      data_.push_back(data.for_target(target));
  }

  NodeTotals load(std::span<const Row> rows) {
    parts_.clear();
    width_ = 0;
    NodeTotals mean;
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      const NodeTotals own = targets_[target].load(rows, data_[target], weights_);
      mean.weight = own.weight;
      mean.summary.impurity += share_ * own.summary.impurity;
      // A target that is constant in the node gains nothing from any split.
      if (own.is_pure) continue;
      Own& measure = targets_[target].measure;
      parts_.push_back({&measure, width_, measure.cursor()});
      if constexpr (additive) width_ += measure.bin_width();
    }
    mean.is_pure = parts_.empty();
    return mean;
  }

  struct Cursor {
    MeanMeasure* node;

    [[nodiscard]] double mean(const auto& term) const {
      double sum = 0;
      for (const Part& part : node->parts_) sum += term(part);
      return node->share_ * sum;
    }

    void move(std::uint32_t member) const {
      for (Part& part : node->parts_) part.cursor.move(member);
    }
    void move_bin(const double* bin) const {
      for (Part& part : node->parts_) part.cursor.move_bin(bin + part.start);
    }
    [[nodiscard]] bool may_beat(double to_beat) const { return gain() > to_beat; }
    [[nodiscard]] double gain() const {
      return mean([](const Part& part) { return part.cursor.gain(); });
    }
    [[nodiscard]] double bound(const double* bin) const {
      return mean([&](const Part& part) { return part.cursor.bound(bin + part.start); });
    }
    [[nodiscard]] double left_cost() const {
      return mean([](const Part& part) { return part.cursor.left_cost(); });
    }
    [[nodiscard]] double left_weight() const { return node->parts_.front().cursor.left_weight(); }
    [[nodiscard]] double left_key(std::size_t order) const {
      const Part* part = node->parts_.data();
      for (; order >= part->measure->order_count(); ++part) order -= part->measure->order_count();
      return part->cursor.left_key(order);
    }
    // Only monotonic constraints ask for these, and they need one target.
    [[nodiscard]] static double left_value() { return 0; }
    [[nodiscard]] static double right_value() { return 0; }
  };

  [[nodiscard]] Cursor cursor() {
    for (Part& part : parts_) part.cursor = part.measure->cursor();
    return {this};
  }
  [[nodiscard]] std::size_t size() const { return parts_.front().measure->size(); }
  [[nodiscard]] double weight() const { return parts_.front().measure->weight(); }
  [[nodiscard]] std::size_t bin_width() const { return width_; }

  [[nodiscard]] double cost() const {
    double sum = 0;
    for (const Part& part : parts_) sum += part.measure->cost();
    return share_ * sum;
  }

  [[nodiscard]] std::size_t order_count() const {
    std::size_t count = 0;
    for (const Part& part : parts_) count += part.measure->order_count();
    return count;
  }

  void add(double* bin, std::uint32_t member) const {
    for (const Part& part : parts_) part.measure->add(bin + part.start, member);
  }
  void add_all(double* bins, std::span<const Code> codes, Code low, unsigned shift) const {
    for (std::uint32_t member = 0; member < codes.size(); ++member)
      add(bins + (((codes[member] - low) >> shift) * width_), member);
  }
  void complement(double* bin) const {
    for (const Part& part : parts_) part.measure->complement(bin + part.start);
  }

 private:
  /// A target that varies in the node.
  struct Part {
    Own* measure;
    std::size_t start;  ///< In a bin.
    typename Own::Cursor cursor;
  };

  std::span<const double> weights_;
  std::vector<TreeData> data_;
  std::deque<Target> targets_;  ///< They point into themselves, so they must not move.
  double share_;
  std::vector<Part> parts_;
  std::size_t width_ = 0;
};

template <class Target>
class MeanScorer final : public MeasureScorer<MeanScorer<Target>> {
 public:
  MeanScorer(const TreeData& data, std::span<const double> weights)
      : sorter_(weights.size()), measure_(data, weights) {}

  NodeTotals totals_of(std::span<const Row> rows) { return measure_.load(rows); }

  bool try_cuts(const NodeCodes& column, BestSplit& record) override {
    return search_.cuts().try_cuts(column, record);
  }

  auto visit(const auto& visit) { return visit(search_); }

 private:
  CodeSorter sorter_;
  MeanMeasure<Target> measure_;
  MeasureSearch<MeanMeasure<Target>> search_{measure_, sorter_};
};

template <class Target>
std::unique_ptr<Scorer> make(const TreeData& data, std::span<const double> weights) {
  return std::make_unique<MeanScorer<Target>>(data, weights);
}

}  // namespace

std::unique_ptr<Scorer> make_mean_scorer(Criterion criterion, const TreeData& data,
                                         std::span<const double> weights) {
  switch (criterion) {
    case Criterion::gini:
      return make<ClassTarget<GiniTerms<double>>>(data, weights);
    case Criterion::entropy:
      return make<ClassTarget<EntropyTerms<double>>>(data, weights);
    case Criterion::absolute_error:
      return make<ValueTarget<AbsoluteError>>(data, weights);
    case Criterion::poisson:
      return make<ValueTarget<SummedValues<PoissonDeviance>>>(data, weights);
    default:
      return make<ValueTarget<SummedValues<SquaredError>>>(data, weights);
  }
}

}  // namespace hingewood::tree
