#include "model/truth_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "metrics/scores.hpp"
#include "model/decision_rule.hpp"
#include "model/parts.hpp"
#include "model/train/training_checks.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

// An outlier detector's classes.
constexpr std::int32_t outlier = 0;
constexpr std::int32_t inlier = 1;

/// The verdict that a label spells, as scikit-learn and LIBSVM do or in words.
std::optional<std::int32_t> outlier_class_of(std::string_view label) {
  if (data::label_value(label) == 1 || data::equal_ignoring_case(label, "inlier")) return inlier;
  if (data::label_value(label) == -1 || data::equal_ignoring_case(label, "outlier")) return outlier;
  return std::nullopt;
}

}  // namespace

Extras scoring_extras(const Model& model, std::optional<Metric> metric) {
  if (model.task() == Task::regress || (metric && metrics::scores_labels(*metric))) return {};
  const bool decides = model.has_decisions();
  return {decides ? Decisions::per_class : Decisions::none,
          model.has_probabilities() && !(decides && metric && metrics::is_ranking(*metric))};
}

std::string weight_column_in(const Model& model, const Table& table, const Weights& weights) {
  if (weights.column) {
    if (!weights.values.empty())
      fail<ParameterError>("both a weight column and the weights are given; leave one out");
    return weights.column->empty() ? "" : table.names()[table.position(*weights.column)];
  }
  const bool is_there = std::ranges::count(table.names(), model.weight_column()) > 0;
  return is_there && weights.values.empty() ? model.weight_column() : "";
}

std::vector<double> read_weights(const Model& model, const Table& table, const Weights& weights) {
  std::vector<double> values = weights.values;
  if (const std::string name = weight_column_in(model, table, weights); !name.empty()) {
    const Column column = data::as_numeric(table.column(name), table);
    values.assign(column.numbers().begin(), column.numbers().end());
  }
  metrics::check_weight_count(values, table.rows());
  return values;
}

Table features_in(const Model& model, const Table& table, std::vector<std::string> foreign) {
  std::erase(foreign, "");
  return model.schema().features.empty() && !foreign.empty() ? table.without(foreign) : table;
}

TruthReader::TruthReader(const Model& model, std::string_view target, ScoreOptions options)
    : model_(&model),
      target_(target),
      options_(std::move(options)),
      read_{.truth = {.class_count = model.labels().size()},
            .labels = {model.labels().begin(), model.labels().end()}} {
  require_one_target(model, "scoring");
  if (model.task() != Task::outliers) choose_positive({model.labels(), {}, {}}, options_.positive);
  if (!options_.costs.empty() && model.task() != Task::classify)
    fail<ParameterError>("`costs` applies to one target of classes; leave it out");
  read_.truth.costs = costs_by_class(options_.costs, model.labels());
  if (options_.costs.empty()) read_.truth.costs = model.parts().rule.costs;
}

std::string TruthReader::target_in(const Table& table) const {
  if (!target_.empty() || table.names().empty()) return target_;
  const std::string& own = model_->schema().target;
  const bool is_needed = model_->task() != Task::outliers;
  return is_needed || std::ranges::count(table.names(), own) > 0 ? own : "";
}

Table TruthReader::add(const Table& table, const Column* given, const Context& context) {
  if (given != nullptr && !target_.empty())
    fail<ParameterError>("both a target column and the true values are given; leave one out");
  if (given != nullptr && given->rows() != table.rows())
    fail("there are {} labels for {} rows; give one for each row", given->rows(), table.rows());
  title_ = table.title();
  const std::string target = given == nullptr ? target_in(table) : "";
  const std::size_t first = read_.truth.weights.size();
  std::vector<double> weights = read_weights(*model_, table, options_.weights);
  weights.resize(table.rows(), 1);
  read_.truth.weights.insert(read_.truth.weights.end(), weights.begin(), weights.end());
  read_.weight_column = weight_column_in(*model_, table, options_.weights);
  if (model_->task() == Task::regress) {
    add_values(data::as_numeric(given != nullptr ? *given : table.target(target), table), table);
  } else if (given != nullptr || model_->task() == Task::classify || !target.empty() ||
             table.has_labels()) {
    add_classes(given != nullptr ? *given : table.target(target), context);
  }
  // Only now, since a row without a label needs no weight.
  sum_weights(table, std::span(read_.truth.weights).subspan(first));
  return features_in(*model_, table, {target, read_.weight_column});
}

void TruthReader::leave_out(std::size_t row) {
  unlabelled_.emplace_back(row, std::exchange(read_.truth.weights[row], 0));
}

void TruthReader::add_values(const Column& column, const Table& table) {
  std::vector<double>& values = read_.truth.values;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double value = column.numbers()[row];
    if (std::isinf(value))
      fail("{}: the target is {}; correct it, or remove the row", table.place(row), value);
    if (std::isnan(value)) leave_out(values.size());
    values.push_back(std::isnan(value) ? 0 : value);
  }
}

void TruthReader::add_classes(const Column& column, const Context& context) {
  const Classes batch = find_classes(column);
  std::vector<std::int32_t> places;
  places.reserve(batch.labels.size());
  for (const std::string& label : batch.labels) {
    const auto [entry, fresh] = places_.try_emplace(label, spellings_.size());
    if (fresh) spellings_.push_back(label);
    places.push_back(entry->second);
  }
  if (spellings_.size() > model_->labels().size() + context.limits.classes) {
    fail_past_limit(title_ + ": the count of labels that training never saw", context.limits,
                    &Limits::classes);
  }
  std::vector<std::int32_t>& classes = read_.truth.classes;
  for (const std::int32_t code : batch.codes) {
    if (code == Column::missing_code) leave_out(classes.size());
    classes.push_back(code == Column::missing_code ? 0 : places[code]);
  }
}

void TruthReader::match_classes(const Classes& found, const Context& context) {
  const data::SpellingIndex known(model_->labels());
  std::vector<std::int32_t> indices;
  for (const std::string& label : found.labels) {
    const auto index = known.find(label);
    indices.push_back(static_cast<std::int32_t>(index.value_or(read_.labels.size())));
    if (!index) read_.labels.push_back(label);
  }
  Truth& truth = read_.truth;
  for (std::int32_t& code : truth.classes) code = indices[code];
  const auto novel = std::span(read_.labels).subspan(truth.class_count);
  if (novel.size() == found.labels.size()) {
    fail("the labels of {} ({}) are none of the model's ({}); spell them as in training", title_,
         text::quote_list(novel), text::quote_list(model_->labels()));
  }
  if (!novel.empty()) {
    context.warn(fmt::format("rows labelled {} count as wrong, since training had no such class",
                             text::quote_list(novel)));
  }
  auto positive = model_->positive_class();
  if (!positive || !options_.positive.empty())
    positive = choose_positive({model_->labels(), truth.classes, truth.weights}, options_.positive);
  truth.positive = positive.value_or(1);
}

void TruthReader::match_outliers(const Classes& found, const Context& context) {
  Truth& truth = read_.truth;
  const std::vector<std::string>& labels = found.labels;
  const auto totals = data::Targets{labels, truth.classes, truth.weights}.class_totals();
  std::vector<std::int32_t> codes(labels.size(), inlier);
  if (!options_.positive.empty()) {
    const auto named = data::SpellingIndex(labels).find(options_.positive);
    if (!named) {
      fail<ParameterError>("positive is {}; it must be one of the labels, {}",
                           text::quote(options_.positive), text::quote_list(labels));
    }
    codes[*named] = outlier;
  } else if (std::ranges::all_of(labels,
                                 [](const auto& label) { return !!outlier_class_of(label); })) {
    std::ranges::transform(labels, codes.begin(), [](const auto& label) {
      return outlier_class_of(label).value_or(inlier);
    });
    if (labels.size() == 2 && data::label_value(labels[0]) == -1 && totals[0] > totals[1]) {
      context.warn(
          "most rows are labelled -1, which is taken to mark an outlier; if 1 marks them, set "
          "positive to 1");
    }
  } else if (labels.size() == 2) {
    codes[totals[0] < totals[1] ? 0 : 1] = outlier;
  } else {
    context.warn(fmt::format(
        "the labels of {} are not scored, since it has {}; give two, or name the outliers' as "
        "positive",
        title_, labels.size()));
    truth.classes.clear();
    return;
  }
  for (std::int32_t& code : truth.classes) code = codes[code];
  truth.positive = outlier;
  if (const auto marks = std::ranges::find(codes, outlier); marks != codes.end())
    read_.outlier_label = labels[marks - codes.begin()];
}

LabelledRows TruthReader::finish(const Context& context) && {
  Truth& truth = read_.truth;
  const bool detects = model_->task() == Task::outliers;
  if (detects && spellings_.empty()) {
    if (!options_.positive.empty())
      fail<ParameterError>("positive needs labelled rows; name the target, or leave it out");
    truth.classes.clear();
  } else if (unlabelled_.size() == truth.rows()) {
    fail("{} has no row with a label; fill in the target, or name another", title_);
  } else if (model_->task() != Task::regress) {
    // Put in order only now, so that it does not matter which batch brought a label.
    const Classes found = find_classes(Column::text("", spellings_));
    for (std::int32_t& code : truth.classes) code = found.codes[code];
    detects ? match_outliers(found, context) : match_classes(found, context);
  }
  if (truth.rows() == 0) {
    for (const auto& [row, weight] : unlabelled_) truth.weights[row] = weight >= 0 ? weight : 0;
  } else if (!unlabelled_.empty()) {
    context.warn("left out " + text::counted(unlabelled_.size(), "row") + " with no label");
  }
  if (std::ranges::count(truth.weights, 0.0) == std::ssize(truth.weights))
    fail("every weight of {} is zero; give some rows a weight above 0", title_);
  return std::move(read_);
}

}  // namespace hingewood::model
