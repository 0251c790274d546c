#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "export/sql_text.hpp"
#include "export/svm_functions.hpp"
#include "model/parts.hpp"

namespace hingewood {
namespace {

/// A long chain goes in groups, since databases limit the depth of an expression.
std::string joined(std::vector<std::string> parts, std::string_view by) {
  constexpr std::size_t group = 64;
  do {
    std::vector<std::string> groups;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (index % group == 0) groups.emplace_back("(");
      groups.back() += parts[index];
      groups.back() += (index + 1) % group == 0 || index + 1 == parts.size() ? ")" : by;
    }
    parts = std::move(groups);
  } while (parts.size() > 1);
  return parts.front();
}

class FunctionWriter {
 public:
  explicit FunctionWriter(const Model& model)
      : schema_(&model.schema()), steps_(&model.parts().preparation) {}

  /// With probabilities it is the log odds.
  std::string write(const SvmFunctions& svm, std::size_t index) {
    std::vector<double> weights(svm.vectors.columns());
    svm.vectors.read_row(index, weights);
    const SvmFunction& function = svm.functions[index];
    std::vector<std::string> terms = {sql_number(function.intercept)};
    std::span<const double> later = weights;
    for (std::size_t column = 0; column < schema_->width; ++column) {
      const bool numeric = !is_categorical(*schema_, column);
      const auto own = later.first(numeric ? 1 : schema_->features[column].categories.size());
      later = later.subspan(own.size());
      if (std::ranges::count(own, 0.0) == std::ssize(own)) continue;
      terms.push_back(numeric ? numeric_term(column, own[0]) : category_term(column, own));
    }
    std::string sum = joined(std::move(terms), "\n    + ");
    if (!function.calibration) return sum;
    return fmt::format("({} * {} + {})", sql_number(function.calibration->slope), sum,
                       sql_number(function.calibration->offset));
  }

  /// The branch for rows that the model would refuse, if there can be any.
  [[nodiscard]] std::string null_branch() const {
    std::vector<std::string> tests;
    tests.reserve(required_.size());
    for (const std::size_t column : required_)
      tests.push_back(sql_column(*schema_, column) + " IS NULL");
    return tests.empty() ? "" : fmt::format("\n  WHEN {} THEN NULL", joined(tests, " OR "));
  }

 private:
  std::string numeric_term(std::size_t column, double weight) {
    std::string value = sql_column(*schema_, column);
    if (steps_->fills.empty()) {
      required_.insert(column);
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

  [[nodiscard]] std::string category_term(std::size_t column,
                                          std::span<const double> weights) const {
    const std::vector<std::string>& categories = schema_->features[column].categories;
    const std::string name = sql_column(*schema_, column);
    // A column of numbers cannot be compared with the empty text.
    const bool holds_text = std::ranges::any_of(
        categories, [](const std::string& text) { return !text.empty() && !label_value(text); });
    std::string text = "CASE";
    for (std::size_t code = 0; code < categories.size(); ++code) {
      if (weights[code] == 0) continue;
      std::string test = fmt::format("{} = {}", name, sql_quoted(categories[code]));
      if (categories[code].empty())
        test = holds_text ? fmt::format("{} IS NULL OR {}", name, test)
                          : fmt::format("{} IS NULL", name);
      text += fmt::format(" WHEN {} THEN {}", test, sql_number(weights[code]));
    }
    return text + " ELSE 0.0 END";
  }

  const Schema* schema_;
  const Preparation* steps_;
  std::set<std::size_t> required_;
};

void require_room(double bytes) {
  constexpr double most_bytes = 1e8;
  if (bytes <= most_bytes) return;
  fail<ParameterError>(
      "one expression must repeat each class's sum for every other class, which would take {:.0f} "
      "MB; export as c",
      bytes / 1e6);
}

std::vector<std::string> votes_of(const SvmFunctions& svm, std::span<const std::string> values,
                                  std::size_t classes) {
  std::vector<std::vector<std::string>> terms(classes);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto [first, second] = *svm.functions[index].contrast;
    terms[first].push_back(fmt::format("CASE WHEN {} > 0 THEN 1 ELSE 0 END", values[index]));
    terms[second].push_back(fmt::format("CASE WHEN {} > 0 THEN 0 ELSE 1 END", values[index]));
  }
  std::vector<std::string> votes;
  votes.reserve(classes);
  for (auto& own : terms) votes.push_back(joined(std::move(own), "\n    + "));
  return votes;
}

/// The branches that choose the first class with the highest score.
std::string highest(std::span<const std::string> scores, std::span<const std::string> labels) {
  double bytes = 0;
  for (const std::string& score : scores) bytes += static_cast<double>(score.size());
  require_room(bytes * static_cast<double>(scores.size() - 1));
  std::string text;
  for (std::size_t own = 0; own + 1 < scores.size(); ++own) {
    std::vector<std::string> tests;
    for (const std::string& other : scores.subspan(own + 1))
      tests.push_back(fmt::format("{} >= {}", scores[own], other));
    text += fmt::format("\n  WHEN {} THEN {}", joined(std::move(tests), "\n    AND "),
                        sql_quoted(labels[own]));
  }
  return fmt::format("{}\n  ELSE {}", text, sql_quoted(labels.back()));
}

}  // namespace

std::string linear_to_sql(const Model& model) {
  const SvmFunctions svm = svm_functions(model);
  if (svm.kernel) {
    fail<ParameterError>(
        "sql holds a tree or a linear model, and this kernel is not linear; "
        "export as c, or train the model linear");
  }
  const auto labels = model.labels();
  if (labels.size() > 2 && svm.scheme == Scheme::pairs && svm.rule != DecisionRule::votes) {
    fail<ParameterError>(
        "sql cannot combine pairs of classes with {}; export as c, or train "
        "the model linear",
        svm.rule == DecisionRule::scores ? "break_ties" : "probability");
  }
  FunctionWriter writer(model);
  std::vector<std::string> values;
  values.reserve(svm.functions.size());
  for (std::size_t index = 0; index < svm.functions.size(); ++index)
    values.push_back(writer.write(svm, index));
  if (svm.rule == DecisionRule::value) return values.front();

  std::string branches;
  if (labels.size() == 2) {
    branches = fmt::format("\n  WHEN {} {} 0 THEN {}\n  ELSE {}", values.front(),
                           svm.rule == DecisionRule::inlier ? ">=" : ">", sql_quoted(labels[1]),
                           sql_quoted(labels[0]));
  } else {
    if (svm.rule == DecisionRule::votes) values = votes_of(svm, values, labels.size());
    branches = highest(values, labels);
  }
  return fmt::format("CASE{}{}\nEND", writer.null_branch(), branches);
}

}  // namespace hingewood
