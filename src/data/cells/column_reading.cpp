#include "data/cells/column_reading.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/missing_words.hpp"
#include "data/cells/units.hpp"
#include "data/spelling.hpp"
#include "text/messages.hpp"

namespace hingewood::data {
namespace {

constexpr std::array<std::string_view, 3> meaning_names = {"number", "date", "time"};

std::string_view name_of(Meaning meaning) {
  return meaning_names[static_cast<std::size_t>(meaning)];
}

/// Both enumerations list `automatic` and then the two conventions.
template <class Choice>
std::optional<std::size_t> convention_of(Choice choice) {
  if (choice == Choice::automatic) return std::nullopt;
  return static_cast<std::size_t>(choice) - 1;
}

std::optional<std::size_t> only_one(const std::array<bool, 2>& seen) {
  if (seen[0] == seen[1]) return std::nullopt;
  return seen[1] ? 1 : 0;
}

/// Whether it starts with a number, or holds a fraction or a clock time.
bool has_figures(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  if (text.substr(std::min(text.find_first_not_of("<>=~'+-$"), text.size()))
          .find_first_of(digits) == 0)
    return true;
  for (std::size_t place = 1; place + 1 < text.size(); ++place) {
    if (text.substr(place, 1).find_first_of(".,:") == 0 && digits.find(text[place - 1]) < 10 &&
        digits.find(text[place + 1]) < 10)
      return true;
  }
  return false;
}

}  // namespace

void CellEvidence::add(const CellEvidence& more) {
  for (const int convention : {0, 1}) {
    numbers[convention] = numbers[convention] || more.numbers[convention];
    dates[convention] = dates[convention] || more.dates[convention];
  }
}

std::size_t ColumnReading::Cells::count(Kind kind) const {
  return static_cast<std::size_t>(std::ranges::count(kinds, kind));
}

ColumnReading::ColumnReading(Column text, const ReadOptions& options, Place place,
                             const Notation* trained, bool coerces)
    : text_(std::move(text)),
      place_(std::move(place)),
      settled_({convention_of(options.decimal), convention_of(options.date_order)}),
      trained_(trained),
      coerces_(coerces || (trained != nullptr && trained->coerces)) {
  cells_ = read_cells(choose_meaning(), text_.categories());
  const bool is_number = cells_.meaning == Meaning::number;
  for (std::size_t category = 0; category < cells_.kinds.size(); ++category) {
    const auto& values = cells_.readings[category].values;
    if (cells_.kinds[category] != Kind::value || (values[0] && values[1])) continue;
    (is_number ? evidence_.numbers : evidence_.dates)[values[0] ? 0 : 1] = true;
  }
  doubts_points_ =
      is_number && !evidence_.numbers[0] && !evidence_.numbers[1] && points_may_part_thousands();
}

// Numbers with three decimals are common, so "1.787" is in doubt only beside bare hundreds, as in
// "476". Those must lead up to it, or else too many cells have three decimals for that to be
// chance.
bool ColumnReading::points_may_part_thousands() const {
  constexpr double usual_code = 999;  // It often means no value.
  double highest_bare = 0;
  double lowest_pointed = std::numeric_limits<double>::infinity();
  std::size_t pointed = 0;
  for (std::size_t category = 0; category < cells_.kinds.size(); ++category) {
    if (cells_.kinds[category] != Kind::value) continue;
    const CellReading& reading = cells_.readings[category];
    if (reading.needs_convention) return false;
    const double size = std::abs(reading.values[0].value_or(0));
    if (reading.is_ambiguous()) {
      lowest_pointed = std::min(lowest_pointed, size);
      ++pointed;
    } else if (size != usual_code) {
      highest_bare = std::max(highest_bare, size);
    }
  }
  return highest_bare > 100 && highest_bare < 1000 &&
         (highest_bare > 100 * lowest_pointed || pointed >= 10);
}

Meaning ColumnReading::choose_meaning() const {
  if (trained_ != nullptr && coerces_) return trained_->meaning;
  const auto categories = text_.categories();
  std::vector<std::string> sample;
  for (std::size_t index = 0; index < categories.size(); index += 1 + (categories.size() / 500))
    sample.push_back(categories[index]);
  // Training's wins a tie, and else the likeliest.
  const auto rank = [&](Meaning meaning) {
    const Cells cells = read_cells(meaning, sample);
    const bool is_trained = trained_ != nullptr && trained_->meaning == meaning;
    const bool is_default = meaning == Meaning::number && cells.count(Kind::value) == 0;
    return std::tuple(cells.odd(), !is_trained, !is_default);
  };
  std::array<decltype(rank({})), meanings.size()> ranks;
  std::ranges::transform(meanings, ranks.begin(), rank);
  return meanings[std::ranges::min_element(ranks) - ranks.begin()];
}

ColumnReading::Cells ColumnReading::read_cells(Meaning meaning,
                                               std::span<const std::string> texts) const {
  Cells cells = {meaning};
  cells.readings.reserve(texts.size());
  const auto settled = settled_[meaning == Meaning::number ? 0 : 1];
  for (const std::string& category : texts) {
    const bool is_missing = is_missing_number(unpadded(category));
    auto reading = is_missing ? std::nullopt : read_value(category, meaning);
    if (reading && settled && !reading->values[*settled]) reading.reset();
    cells.kinds.push_back(is_missing ? Kind::missing : reading ? Kind::value : Kind::word);
    cells.readings.push_back(std::move(reading).value_or(CellReading{}));
  }
  if (meaning == Meaning::number) apply_unit(cells, texts);
  return cells;
}

void ColumnReading::apply_unit(Cells& cells, std::span<const std::string> texts) const {
  std::string& unit = cells.unit = usual_unit(cells.readings);
  // Plain numbers may gain a currency after training.
  if (trained_ != nullptr && (coerces_ || !trained_->unit.empty() || !is_currency(unit)))
    unit = trained_->unit;
  const bool checks_bare = trained_ == nullptr || coerces_;
  for (std::size_t category = 0; category < cells.kinds.size(); ++category) {
    Kind& kind = cells.kinds[category];
    const CellReading& reading = cells.readings[category];
    const std::string_view text = texts[category];
    if (kind == Kind::value && reading.unit.empty()) {
      if (checks_bare && !may_omit(unit, reading.value())) kind = Kind::word;
    } else if (kind == Kind::value) {
      if (!is_same_unit(reading.unit, unit)) kind = Kind::other_unit;
    } else if (!unit.empty() && text.ends_with(unit) &&
               is_missing_number(text.substr(0, text.size() - unit.size()))) {
      kind = Kind::missing;  // Such as "null kg".
    }
  }
}

std::string ColumnReading::cell(std::size_t category) const {
  const auto codes = text_.codes();
  const auto row = std::ranges::find(codes, static_cast<std::int32_t>(category)) - codes.begin();
  return fmt::format("{}, column {}: {}", place_(static_cast<std::size_t>(row)),
                     text::quote(text_.name()), text::quote(text_.categories()[category]));
}

std::optional<std::size_t> ColumnReading::first_odd() const {
  if (cells_.odd() == 0) return std::nullopt;
  for (const std::int32_t code : text_.codes()) {
    if (code != Column::missing_code && cells_.kinds[code] > Kind::value) return code;
  }
  return std::nullopt;
}

std::string ColumnReading::finding(std::size_t category) const {
  if (cells_.count(Kind::value) == 0 && trained_ == nullptr)
    return cell(category) + " is not a number, a date or a time";
  return fmt::format("{} is not a {}{}", cell(category), name_of(cells_.meaning),
                     cells_.unit.empty() ? "" : " in " + text::quote(cells_.unit));
}

std::size_t ColumnReading::odd_rows() const {
  return static_cast<std::size_t>(std::ranges::count_if(text_.codes(), [&](std::int32_t code) {
    return code != Column::missing_code && cells_.kinds[code] > Kind::value;
  }));
}

bool ColumnReading::looks_continuous(std::size_t many) const {
  std::size_t count = 0;
  bool has_fraction = false;
  for (std::size_t category = 0; category < cells_.kinds.size(); ++category) {
    if (cells_.kinds[category] != Kind::value) continue;
    ++count;
    const double value = cells_.readings[category].value() * (cells_.unit == "%" ? 100 : 1);
    has_fraction = has_fraction || std::abs(value - std::round(value)) > 1e-9;
  }
  return count > many || (has_fraction && count > 2);
}

bool ColumnReading::looks_like_quantities() const {
  const auto categories = text_.categories();
  if (categories.size() <= 20) return false;
  const auto given = text_.rows() - std::ranges::count(text_.codes(), Column::missing_code);
  // Five in eight hexadecimal identifiers start with a digit.
  return cells_.count(Kind::value) >= cells_.odd() || 2 * odd_rows() < given ||
         5 * std::ranges::count_if(categories, has_figures) >= 4 * std::ssize(categories);
}

void ColumnReading::warn_of_categories(std::size_t odd, const Context& context) const {
  const std::string name = text::quote(text_.name());
  const bool may_coerce =
      cells_.count(Kind::value) > cells_.count(Kind::other_unit) && looks_continuous(10);
  context.warn(fmt::format(
      "{}, so the column is read as categories ({}); {}, or confirm with `categorical={}`",
      finding(odd), text_.categories().size(),
      may_coerce ? fmt::format("correct such cells, give `coerce={}` if they mean no value", name)
                 : "write its cells like 2.5, 2024-03-15 or 10:30",
      name));
}

bool ColumnReading::warn_of_coercion(const Context& context) const {
  const auto odd = first_odd();
  if (!odd) return false;
  context.warn(fmt::format(
      "{}, so it is read as missing ({} of {}); correct it, or confirm with `coerce={}`",
      finding(*odd), odd_rows(), text::counted(text_.rows(), "cell"), text::quote(text_.name())));
  return true;
}

bool ColumnReading::decide(const Context& context) {
  const std::size_t values = cells_.count(Kind::value);
  const bool is_in_words = !cells_.unit.empty() && !is_sign(cells_.unit);
  // "1st" or "36 months" in a few variants name a kind of thing, and others may follow.
  const bool is_label = is_in_words && !looks_continuous(5);
  const auto odd = first_odd();
  // Among "0", "*", "**" and "***" the marks say something.
  if (!odd) return !is_label && values >= std::min<std::size_t>(cells_.count(Kind::missing), 3);

  const std::size_t words = cells_.odd();
  const std::size_t rows = odd_rows();
  const bool has_quantities = !is_label && values > words && looks_continuous(10);
  if (is_in_words && cells_.count(Kind::word) == 0) {
    coerces_ = has_quantities && 5 * rows <= text_.rows();
    if (coerces_) return warn_of_coercion(context);
  } else if (has_quantities && ((words <= 5 && values > 2 * words) || 20 * rows <= text_.rows())) {
    fail(
        "{0} ({1} of {2}). Correct it; or give `missing={3}` if it means no value, `coerce={4}` if "
        "all such cells do, `skip_lines` if the line is no row, or `categorical={4}` if the "
        "column holds categories",
        finding(*odd), rows, text::counted(text_.rows(), "cell"),
        text::quote(text_.categories()[*odd]), text::quote(text_.name()));
  }
  if ((!is_label && values >= words) || looks_like_quantities()) warn_of_categories(*odd, context);
  return false;
}

bool ColumnReading::is_plain() const {
  return settled_[0] != 1U && std::ranges::all_of(text_.categories(), [](const std::string& text) {
           return parse_cell(text).has_value();
         });
}

bool ColumnReading::is_undecided() const {
  return cells_.meaning == Meaning::number && !evidence_.numbers[0] && !evidence_.numbers[1] &&
         (doubts_points_ || std::ranges::any_of(cells_.readings, &CellReading::needs_convention));
}

std::size_t ColumnReading::choose_convention(const CellEvidence& file) const {
  const bool is_number = cells_.meaning == Meaning::number;
  if (const auto settled = settled_[is_number ? 0 : 1]) return *settled;
  const auto& own = is_number ? evidence_.numbers : evidence_.dates;
  const bool has_own = own[0] || own[1];
  const auto shown = only_one(has_own ? own : (is_number ? file.numbers : file.dates));

  std::optional<std::size_t> choice = shown;
  for (std::size_t category = 0; category < cells_.kinds.size(); ++category) {
    const CellReading& reading = cells_.readings[category];
    if (cells_.kinds[category] != Kind::value || !reading.is_ambiguous()) continue;
    // What the cell would be if it were alone. The other rows must not change that.
    std::optional<std::size_t> alone;
    if (trained_ != nullptr)
      alone = is_number ? convention_of(trained_->decimal) : convention_of(trained_->date_order);
    const bool is_open = reading.needs_convention || (doubts_points_ && !shown);
    if (!alone && !is_open && (trained_ != nullptr || !has_own)) alone = 0;
    choice = alone ? alone : shown;
    if (choice && !(own[0] && own[1]) && (!shown || shown == choice)) continue;
    const Notation plain = {.meaning = cells_.meaning};
    fail("{} could be {} or {}{}; give {}", cell(category),
         plain.spell(reading.values[0].value_or(0)), plain.spell(reading.values[1].value_or(0)),
         trained_ != nullptr && alone && shown ? ", and other cells are not written as in training"
                                               : "",
         is_number ? "`decimal=\"point\"` or `decimal=\"comma\"`"
                   : "`date_order=\"mdy\"` or `date_order=\"dmy\"`");
  }
  return has_own ? only_one(own).value_or(0) : choice.value_or(0);
}

Column ColumnReading::numbers(const CellEvidence& file) const {
  if (const auto odd = coerces_ ? std::nullopt : first_odd()) {
    if (trained_ != nullptr && cells_.kinds[*odd] == Kind::other_unit) {
      fail(
          "{} is in {}, and training's column was {}; write the values as they were then, or give "
          "`coerce` to take odd cells as missing",
          cell(*odd), text::quote(cells_.readings[*odd].unit),
          trained_->unit.empty() ? "plain numbers" : "in " + text::quote(trained_->unit));
    }
    fail(
        "{}; correct it, leave the cell empty, or give `missing={}` if it means no value or "
        "`skip_lines` if the line is no row",
        finding(*odd), text::quote(text_.categories()[*odd]));
  }
  const std::size_t convention = choose_convention(file);
  Notation notation = {.meaning = cells_.meaning, .unit = cells_.unit, .coerces = coerces_};
  std::vector<double> values(cells_.kinds.size() + 1, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t category = 0; category < cells_.kinds.size(); ++category) {
    if (cells_.kinds[category] != Kind::value) continue;
    const CellReading& reading = cells_.readings[category];
    values[category + 1] = reading.value(convention);
    const bool differs = reading.values[0] != reading.values[1];
    if (cells_.meaning == Meaning::number && differs &&
        (reading.needs_convention || doubts_points_ || convention == 1))
      notation.decimal = static_cast<Decimal>(convention + 1);
    if (cells_.meaning == Meaning::date && differs)
      notation.date_order = static_cast<DateOrder>(convention + 1);
  }
  std::vector<double> numbers(text_.rows());
  std::ranges::transform(text_.codes(), numbers.begin(),
                         [&](std::int32_t code) { return values[code + 1]; });
  Column column = Column::numeric(text_.name(), std::move(numbers), std::move(notation));
  if (trained_ != nullptr) require_meaning(column, *trained_, place_);
  return column;
}

void require_meaning(const Column& column, const Notation& trained, const Place& place) {
  if (column.notation().meaning == trained.meaning) return;
  const auto numbers = column.numbers();
  const auto first =
      std::ranges::find_if_not(numbers, [](double value) { return std::isnan(value); });
  if (first == numbers.end()) return;
  const auto row = static_cast<std::size_t>(first - numbers.begin());
  constexpr std::array<std::string_view, 3> examples = {"2.5", "2024-03-15", "10:30"};
  fail("{}, column {}: {} is a {}, and training's column held {}s; write them like {}", place(row),
       text::quote(column.name()), text::quote(column.text_at(row)),
       name_of(column.notation().meaning), name_of(trained.meaning),
       examples[static_cast<std::size_t>(trained.meaning)]);
}

}  // namespace hingewood::data
