#include "io/csv/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "data/cells/category_index.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "io/csv/text.hpp"
#include "io/encoding.hpp"
#include "text/messages.hpp"

namespace hingewood::io {

/// A column whose kind may be open yet.
struct CsvColumns::Draft {
  std::vector<double> numbers;
  Notation notation;
  std::optional<Column> text;
  std::optional<data::ColumnReading> reading;  ///< Only if the text is to become numbers.
  bool recoded = false;
};

CsvColumns::CsvColumns(std::vector<std::string> names, std::string file, const ReadOptions& options,
                       const Context& context)
    : file_(std::move(file)), options_(&options), context_(&context), names_(std::move(names)) {
  static const Schema untrained;
  missing_ =
      data::missing_words_of(options.trained ? *options.trained : untrained,
                             {.missing = options.missing, .not_missing = options.not_missing});
  for (std::string& name : names_) plans_.push_back({name = decoded(name, recoded_)});
  if (options.trained && !options.trained->features.empty()) plan_trained(*options.trained);
  const auto assign = [&](std::span<const std::string> chosen, Role role) {
    for (const std::string& name : chosen) {
      if (Plan* plan = find(name)) plan->role = role;
    }
  };
  const auto mark_target = [&](const std::string& name) {
    if (Plan* target = name.empty() ? nullptr : find(name)) {
      target->role = Role::guessed;
      target->is_target = true;
    }
  };
  mark_target(options.target);
  std::ranges::for_each(options.more_targets, mark_target);
  assign(options.numeric, Role::numeric);
  assign(options.categorical, Role::categorical);
  for (const std::string& name : options.coerce) {
    Plan& plan = require(name);
    if (plan.role == Role::categorical) {
      fail<ParameterError>("column {} holds categories or is dropped; leave out `coerce`",
                           text::quote(name));
    }
    plan.role = Role::numeric;
    plan.coerces = true;
  }
  for (const std::string& name : options.verbatim) require(name).is_copied = true;
}

CsvColumns::Plan& CsvColumns::require(const std::string& name) {
  Plan* plan = find(name);
  if (plan == nullptr)
    fail("{} has no column {}; {}", file_, text::quote(name), data::suggest(name, names_));
  return *plan;
}

CsvColumns::Plan* CsvColumns::find(const std::string& name) {
  for (const std::string& spelling : {name, "column" + name}) {
    if (const auto plan = std::ranges::find(plans_, spelling, &Plan::name); plan != plans_.end())
      return &*plan;
    if (const auto own = std::ranges::find(names_, spelling); own != names_.end())
      return &plans_[own - names_.begin()];
  }
  return nullptr;
}

void CsvColumns::plan_trained(const Schema& schema) {
  std::vector<std::string> wanted = data::column_names(schema);
  wanted.push_back(schema.target);
  for (Plan& plan : plans_) plan.role = Role::unused;
  const auto matches = data::match_names(wanted, names_);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const auto match = matches[index];
    if (!match || wanted[index].empty()) continue;
    Plan& plan = plans_[*match] = {wanted[index], Role::unused, schema.target_notation};
    if (index == schema.features.size()) continue;
    plan.role =
        schema.features[index].kind == ColumnKind::numeric ? Role::numeric : Role::categorical;
    plan.trained = schema.features[index].notation;
  }
}

void CsvColumns::check_categories(const Column& text) const {
  if (text.categories().size() <= context_->limits.categories) return;
  fail_past_limit(fmt::format("{}, column {}, with {} categories,", file_, text::quote(text.name()),
                              text.categories().size()),
                  context_->limits, &Limits::categories);
}

std::vector<CsvColumns::Draft> CsvColumns::draft(CsvCells& cells, const data::Place& place) {
  std::vector<Draft> drafts(plans_.size());
  parallel_for(plans_.size(), [&](std::size_t index) {
    context_->throw_if_cancelled();
    const Plan& plan = plans_[index];
    Draft& own = drafts[index];
    if (!cells.is_text(index)) {
      own.numbers = std::move(cells.numbers[index]);
      return;
    }
    own.text = text_column(plan.name, cells.texts[index], missing_, own.recoded);
    if (!plan.is_copied) cells.texts[index] = std::vector<std::string_view>();
    if (plan.role == Role::categorical || plan.role == Role::unused) return;
    // Plain text is refused before it is read as values, which takes more memory.
    const auto is_value = [](const std::string& text) { return !!data::read_value(text); };
    const auto categories = own.text->categories();
    if (categories.size() > context_->limits.categories &&
        std::ranges::none_of(categories | std::views::take(100), is_value))
      check_categories(*own.text);
    own.reading.emplace(*own.text, *options_, place, plan.trained ? &*plan.trained : nullptr,
                        plan.coerces);
  });
  return drafts;
}

std::vector<Column> CsvColumns::read(const std::vector<CsvPiece>& pieces, const CsvLayout& layout,
                                     Source& source) {
  std::vector<bool> as_text;
  for (const Plan& plan : plans_) {
    const bool reads_commas = options_->decimal == Decimal::comma ||
                              (plan.trained && plan.trained->decimal == Decimal::comma);
    const bool coerces = plan.coerces || (plan.trained && plan.trained->coerces);
    as_text.push_back(plan.is_copied || plan.role == Role::categorical || coerces ||
                      (plan.is_target && plan.role == Role::guessed) || reads_commas);
  }
  const data::Place place = [&](std::size_t row) {
    return fmt::format("{}, line {}", file_, source.lines[row]);
  };
  std::optional<CsvCells> cells(std::in_place, pieces, layout, as_text, file_, *context_);
  source.lines = std::move(cells->lines);
  if (source.lines.empty()) return {};
  bool needs_text = false;
  for (std::size_t index = 0; index < plans_.size() && !needs_text; ++index) {
    const Plan& plan = plans_[index];
    const bool is_settled = plan.trained && plan.trained->decimal != Decimal::automatic;
    needs_text = plan.role != Role::unused && !is_settled && cells->may_hold_thousands(index);
  }
  std::vector<Draft> drafts = draft(*cells, place);

  // Where a mark is in doubt, so may "1.234" be, and "1.5" is evidence: they need their text.
  const auto has_doubtful_mark = [](const Draft& each) {
    return each.reading && each.reading->has_only_values() &&
           (each.reading->evidence().numbers[1] || each.reading->is_undecided());
  };
  const auto is_plain = [](const Draft& each) { return !each.text; };
  if (needs_text ||
      (options_->decimal == Decimal::automatic && std::ranges::any_of(drafts, is_plain) &&
       (evidence_.numbers[1] || std::ranges::any_of(drafts, has_doubtful_mark)))) {
    drafts.clear();
    cells.emplace(pieces, layout, std::vector<bool>(plans_.size(), true), file_, *context_);
    drafts = draft(*cells, place);
  }
  for (const Draft& each : drafts) {
    if (each.reading && each.reading->has_only_values()) evidence_.add(each.reading->evidence());
    recoded_ = recoded_ || each.recoded;
  }

  std::vector<Column> columns;
  for (std::size_t index = 0; index < plans_.size(); ++index) {
    context_->throw_if_cancelled();
    columns.push_back(finish(plans_[index], drafts[index], place));
    drafts[index] = {};
  }
  for (const std::string& name : options_->verbatim) {
    source.verbatim.push_back(
        text_column(name, cells->texts[find(name) - plans_.data()], {}, recoded_));
  }
  if (cells->skipped > 0 && !std::exchange(warned_of_lines_, true)) {
    context_->warn(
        fmt::format("{}: skipped line {} and any other comment, title or repeated header; if they "
                    "are rows, give `skip_lines=\"none\"`",
                    file_, cells->first_skipped));
  }
  if (source.layout) source.layout->skipped_lines += cells->skipped;
  is_first_batch_ = false;
  return columns;
}

Column CsvColumns::finish(Plan& plan, Draft& draft, const data::Place& place) {
  const Notation* trained = plan.trained ? &*plan.trained : nullptr;
  const bool is_target = plan.is_target;
  bool is_numeric = !draft.text || plan.role == Role::numeric;
  if (draft.reading && !is_numeric) {
    // Labels keep their spelling, and only a target of quantities is checked for a mistyped cell.
    is_numeric = (!is_target || draft.reading->looks_continuous(20) ||
                  draft.reading->looks_like_quantities()) &&
                 draft.reading->decide(*context_);
    // A target's numbers are read before they are kept as text, so that a doubt about them shows.
    if (is_numeric && is_target && draft.reading->is_plain())
      is_numeric = draft.reading->numbers(evidence_).notation() != Notation{};
  }
  if (!is_numeric && draft.text) {
    if (plan.role != Role::unused) check_categories(*draft.text);
    const bool is_guess = (draft.reading || is_target) && is_first_batch_;
    if (draft.reading) plan.role = Role::categorical;
    if (!is_guess && (options_->letter_case != LetterCase::merge || options_->trained))
      return *draft.text;
    return resolve_case(*draft.text, options_->letter_case, is_target, place, *context_);
  }

  if (draft.reading) {
    const Column read = draft.reading->numbers(evidence_);
    if (trained != nullptr && trained->coerces && !plan.coerces)
      plan.coerces = draft.reading->warn_of_coercion(*context_);
    // Later batches have to agree with this one.
    if (trained == nullptr && read.notation() != Notation{}) plan.trained = read.notation();
    draft.numbers.assign(read.numbers().begin(), read.numbers().end());
    draft.notation = read.notation();
  }
  for (const std::string& word : missing_) {
    const auto sentinel = data::parse_cell(word);
    if (sentinel && !std::isnan(*sentinel))
      std::ranges::replace(draft.numbers, *sentinel, std::numeric_limits<double>::quiet_NaN());
  }
  const Column column = Column::numeric(plan.name, std::move(draft.numbers), draft.notation);
  if (trained != nullptr && plan.role == Role::numeric)
    data::require_meaning(column, *trained, place);
  const auto is_given = [](double value) { return !std::isnan(value); };
  if (plan.role != Role::unused && std::ranges::any_of(column.numbers(), is_given))
    plan.role = Role::numeric;
  return column;
}

}  // namespace hingewood::io
