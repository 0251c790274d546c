#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "data/schema.hpp"
#include "export/formats.hpp"
#include "export/sql/columns.hpp"
#include "export/sql/text.hpp"

namespace hingewood::exporting {
namespace {

class FunctionWriter {
 public:
  explicit FunctionWriter(const Model& model)
      : schema_(&model.schema()), steps_(&model.parts().preparation) {}

  /// With probabilities it is the log odds.
  std::string write(const SvmFunctions& svm, std::size_t index) {
    std::vector<double> weights(svm.vectors.columns());
    svm.vectors.read_row(index, weights);
    std::vector<std::string> terms = {sql_number(svm.fitted->intercepts()[index])};
    std::span<const double> later = weights;
    for (std::size_t column = 0; column < schema_->width; ++column) {
      const bool numeric = !data::is_categorical(*schema_, column);
      const auto own = later.first(numeric ? 1 : schema_->features[column].categories.size());
      later = later.subspan(own.size());
      if (std::ranges::count(own, 0.0) == std::ssize(own)) continue;
      terms.push_back(numeric ? numeric_term(column, own[0]) : category_term(column, own));
    }
    std::string sum = sql_joined(std::move(terms), "\n    + ");
    if (!svm.fitted->has_probabilities()) return sum;
    const Sigmoid& sigmoid = svm.fitted->calibration()[index];
    return fmt::format("({} * {} + {})", sql_number(sigmoid.slope), sum,
                       sql_number(sigmoid.offset));
  }

  /// The branches for rows that cannot be read or that the model would refuse. They are two, since
  /// only CASE promises not to try the second on a row of the first.
  [[nodiscard]] std::string null_branches() const {
    return sql_null_branch(unreadable_) + sql_null_branch(missing_);
  }

 private:
  SqlCategories categories_of(std::size_t column) {
    SqlCategories found = sql_categories(*schema_, column);
    unreadable_[column] = found.is_absent;
    return found;
  }

  /// A double, or NULL.
  std::string number(std::size_t column) {
    if (data::has_levels(*schema_, column)) {
      std::vector<double> ranks(schema_->features[column].notation.levels.size());
      std::iota(ranks.begin(), ranks.end(), 0);
      return by_category(categories_of(column), ranks, "NULL");
    }
    const auto [value, unreadable] = sql_numbers(*schema_, column, /*booleans=*/true);
    unreadable_[column] = unreadable;
    return value;
  }

  std::string numeric_term(std::size_t column, double weight) {
    std::string value = number(column);
    if (steps_->fills.empty()) {
      missing_[column] = value + " IS NULL";
    } else {
      value = fmt::format("COALESCE({}, {})", value, sql_number(steps_->fills[column]));
    }
    // Folding the centre into the intercept would cancel digits of a column far from zero.
    if (const double center = steps_->centers.empty() ? 0 : steps_->centers[column]; center != 0) {
      value =
          fmt::format("({} {} {})", value, center > 0 ? '-' : '+', sql_number(std::abs(center)));
    }
    if (!steps_->divisors.empty()) weight /= steps_->divisors[column];
    return fmt::format("{} * {}", sql_number(weight), value);
  }

  [[nodiscard]] std::string category_term(std::size_t column, std::span<const double> weights) {
    const SqlCategories categories = categories_of(column);
    std::string known = by_category(categories, weights, "0e0");
    if (!schema_->features[column].categories.front().empty()) return known;
    return fmt::format("CASE WHEN {} THEN {} ELSE {} END", categories.is_missing,
                       sql_number(weights.front()), known);
  }

  static std::string by_category(const SqlCategories& categories, std::span<const double> values,
                                 const std::string& otherwise) {
    std::string branches;
    for (std::size_t code = 0; code < values.size(); ++code) {
      const std::string value = sql_number(values[code]);
      if (value == otherwise) continue;
      for (const std::string& literal : categories.literals[code])
        branches += fmt::format(" WHEN {} THEN {}", literal, value);
    }
    if (branches.empty()) return otherwise;
    return fmt::format("CASE {}{} ELSE {} END", categories.key, branches, otherwise);
  }

  const Schema* schema_;
  const data::Preparation* steps_;
  SqlConditions unreadable_;
  SqlConditions missing_;
};

std::vector<std::string> votes_of(std::span<const Contrast> pairs,
                                  std::span<const std::string> values, std::size_t classes) {
  std::vector<std::vector<std::string>> terms(classes);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto [first, second] = pairs[index];
    terms[first].push_back(fmt::format("CASE WHEN {} > 0 THEN 1 ELSE 0 END", values[index]));
    terms[second].push_back(fmt::format("CASE WHEN {} > 0 THEN 0 ELSE 1 END", values[index]));
  }
  std::vector<std::string> votes;
  votes.reserve(classes);
  for (auto& own : terms) votes.push_back(sql_joined(std::move(own), "\n    + "));
  return votes;
}

std::vector<std::string> sigmoids_of(std::vector<std::string> log_odds) {
  for (std::string& value : log_odds) value = fmt::format("1 / (1 + EXP(-{}))", value);
  return log_odds;
}

std::vector<std::string> probabilities_of(const std::vector<std::string>& log_odds) {
  if (log_odds.size() == 1) return sigmoids_of({fmt::format("(-{})", log_odds[0]), log_odds[0]});
  std::vector<std::string> shares = sigmoids_of(log_odds);
  const std::string total = sql_joined(shares, "\n    + ");
  require_room(shares, shares.size() + 1);
  for (std::string& share : shares) share += " / " + total;
  return shares;
}

/// The branches that turn the functions' values into the label.
std::string label_branches(const SvmFunctions& svm, const std::vector<std::string>& values,
                           const Model& model) {
  const auto labels = model.labels();
  if (const model::DecisionRule& rule = model.parts().rule; labels.size() == 2) {
    return fmt::format("\n  WHEN {} {} {} THEN {}\n  ELSE {}", values.front(),
                       svm.rule == SvmOutput::inlier || rule.includes_boundary() ? ">=" : ">",
                       rule.threshold ? sql_number(rule.boundary(model.has_probabilities())) : "0",
                       sql_quoted(labels[1]), sql_quoted(labels[0]));
  }
  if (svm.rule == SvmOutput::votes)
    return sql_highest(votes_of(model.contrasts(), values, labels.size()), labels);
  if (model.costs().empty()) return sql_highest(values, labels);
  return sql_highest(sql_costed(sigmoids_of(values), model.costs()), labels);
}

}  // namespace

std::vector<std::string> to_sql(const Model& model, const SvmFunctions& svm, bool proba) {
  if (svm.kernel) {
    fail<ParameterError>(
        "sql holds a tree, a forest or a linear model, and this kernel is not linear; "
        "export as c, or train the model linear");
  }
  if (svm.fitted->aggregates_votes(Decisions::per_class) && svm.rule != SvmOutput::votes) {
    fail<ParameterError>(
        "sql cannot combine pairs of classes with {}; export as c, or train "
        "the model linear",
        svm.rule == SvmOutput::scores ? "break_ties" : "probability");
  }
  FunctionWriter writer(model);
  std::vector<std::string> values(svm.vectors.rows());
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = writer.write(svm, index);
  const std::string nulls = writer.null_branches();
  if (!proba && svm.rule != SvmOutput::value)
    return {fmt::format("CASE{}{}\nEND", nulls, label_branches(svm, values, model))};
  if (proba) values = probabilities_of(values);
  for (std::string& value : values) value = sql_unless(nulls, value);
  return values;
}

}  // namespace hingewood::exporting
