#include <algorithm>

#include "core/parallel.hpp"
#include "explain/shapley.hpp"
#include "model/parts.hpp"

namespace hingewood::explaining {
namespace {

std::vector<double> probabilities_at(const model::SvmModel& svm, std::span<const double> decisions,
                                     std::size_t classes, const Context& context) {
  const std::size_t points = decisions.size() / svm.values_per_row();
  std::vector<std::int32_t> labels(points);
  std::vector<double> probabilities(points * classes);
  svm.decide(
      points, [&](std::span<double> values) { std::ranges::copy(decisions, values.begin()); },
      Decisions::none, {labels, {}, {}, probabilities}, context);
  return probabilities;
}

/// Turns one row's shares of the decision values into shares of the probabilities, by walking from
/// the base to the row in small steps of one column at a time (Aumann and Shapley, 1974).
std::vector<double> probability_shares(const model::SvmModel& svm, std::span<const double> base,
                                       std::span<const double> values, std::size_t classes,
                                       const Context& context) {
  constexpr std::size_t rounds = 8;
  const std::size_t functions = base.size();
  const std::size_t entries = values.size() / functions;
  std::vector<double> shares(entries * classes);
  std::vector<double> points(base.begin(), base.end());
  for (std::size_t round = 0; round < rounds; ++round) {
    // There and back, so that no column always comes first.
    const auto entry_at = [&](std::size_t step) {
      return round % 2 == 0 ? step : entries - 1 - step;
    };
    for (std::size_t step = 0; step < entries; ++step) {
      for (const double value : values.subspan(entry_at(step) * functions, functions))
        points.push_back(points[points.size() - functions] + (value / rounds));
    }
    const std::vector<double> chances = probabilities_at(svm, points, classes, context);
    for (std::size_t cell = 0; cell < shares.size(); ++cell)
      shares[(entry_at(cell / classes) * classes) + (cell % classes)] +=
          chances[cell + classes] - chances[cell];
    points.erase(points.begin(), points.end() - static_cast<std::ptrdiff_t>(functions));
  }
  return shares;
}

}  // namespace

void explain_blend(const Model& blend, const Table& table, ExplainOptions options, Explanation& out,
                   const Context& context) {
  const std::size_t outputs = out.output_names.size();
  const Context quiet = context.quiet();
  out.method = "the weighted mean of the members' values";
  bool is_approximate = false;
  for (const auto& [weight, member] : model::averaged_members(blend)) {
    const model::SvmModel* svm = member.has_probabilities() ? model::svm_of(member) : nullptr;
    options.decisions = model::counts_votes(member) ? Decisions::pairwise : Decisions::per_class;
    Explanation own = explain(member, table, options, quiet);
    is_approximate = is_approximate || svm != nullptr || !own.errors.empty();
    const auto add = [factor = weight](std::span<const double> values, std::span<double> sums) {
      for (std::size_t cell = 0; cell < values.size(); ++cell) sums[cell] += factor * values[cell];
    };
    add(svm != nullptr ? probabilities_at(*svm, own.base_values, outputs, quiet) : own.base_values,
        out.base_values);
    parallel_for(table.rows(), [&](std::size_t row) {
      const RowEntries given(own, row);
      const RowEntries sums(out, row);
      const std::vector<double> values =
          svm != nullptr ? probability_shares(*svm, own.base_values, given.values, outputs, quiet)
                         : std::vector(given.values.begin(), given.values.end());
      for (std::size_t entry = 0; entry < given.size(); ++entry) {
        add(std::span(values).subspan(entry * outputs, outputs),
            sums.values.subspan(sums.entry(given.column(entry)) * outputs));
      }
    });
  }
  if (is_approximate) out.method += "; an SVM's part is approximate, but they add up";
}

}  // namespace hingewood::explaining
