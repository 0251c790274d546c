#include "data/cells/column_reading.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/missing_words.hpp"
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

std::optional<CellReading> read_cell(std::string_view text) {
  if (auto reading = read_number(text)) return reading;
  if (auto reading = read_date(text)) return reading;
  const auto special = parse_cell(text);  // Infinity, which is refused later, by name.
  if (!special) return std::nullopt;
  return CellReading{.values = {special, special}};
}

template <class Key>
Key commonest(const std::map<Key, std::size_t>& counts) {
  const auto most =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most == counts.end() ? Key{} : most->first;
}

}  // namespace

void CellEvidence::add(const CellEvidence& more) {
  for (const int convention : {0, 1}) {
    numbers[convention] = numbers[convention] || more.numbers[convention];
    dates[convention] = dates[convention] || more.dates[convention];
  }
}

ColumnReading::ColumnReading(Column text, const ReadOptions& options, Place place)
    : text_(std::move(text)),
      place_(std::move(place)),
      settled_({convention_of(options.decimal), convention_of(options.date_order)}) {
  classify_categories();
  for (std::size_t category = 0; category < kinds_.size(); ++category) {
    const auto& values = readings_[category].values;
    if (kinds_[category] != Kind::value || (values[0] && values[1])) continue;
    (meaning_ == Meaning::number ? evidence_.numbers : evidence_.dates)[values[0] ? 0 : 1] = true;
  }
  doubts_points_ = meaning_ == Meaning::number && !evidence_.numbers[0] && !evidence_.numbers[1] &&
                   points_may_part_thousands();
}

// Numbers with three decimals are common, so "1.787" is in doubt only beside bare hundreds, as in
// "476". Those must lead up to it, or else too many cells have three decimals for that to be
// chance.
bool ColumnReading::points_may_part_thousands() const {
  constexpr double usual_code = 999;  // For a missing value.
  double highest_bare = 0;
  double lowest_pointed = std::numeric_limits<double>::infinity();
  std::size_t pointed = 0;
  for (std::size_t category = 0; category < kinds_.size(); ++category) {
    if (kinds_[category] != Kind::value) continue;
    const CellReading& reading = readings_[category];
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

void ColumnReading::classify_categories() {
  std::map<Meaning, std::size_t> meanings;
  std::map<std::string_view, std::size_t> units;
  for (const std::string& category : text_.categories()) {
    const std::string_view text = unpadded(category);
    auto reading = read_cell(text);
    if (reading) {
      const auto settled = settled_[reading->meaning == Meaning::number ? 0 : 1];
      if (settled && !reading->values[*settled]) reading.reset();
    }
    readings_.push_back(reading.value_or(CellReading{}));
    if (is_missing_number(text)) {
      kinds_.push_back(Kind::missing);
      continue;
    }
    kinds_.push_back(reading ? Kind::value : Kind::word);
    if (reading) ++meanings[reading->meaning];
    if (reading && !reading->unit.empty()) ++units[reading->unit];
  }
  meaning_ = commonest(meanings);
  // A currency or percent sign may be left out, but "12k" among plain numbers is not 12.
  const std::string_view unit = commonest(units);
  const bool is_sign = unit == "%" || read_number(std::string(unit) + "1");
  if (meaning_ == Meaning::number && (is_sign || units[unit] == meanings[meaning_])) unit_ = unit;
  for (std::size_t category = 0; category < kinds_.size(); ++category) {
    const CellReading& reading = readings_[category];
    const bool fits =
        reading.meaning == meaning_ && (reading.unit.empty() || reading.unit == unit_);
    if (kinds_[category] == Kind::value && !fits) kinds_[category] = Kind::word;
  }
}

std::string ColumnReading::cell(std::size_t category) const {
  const auto codes = text_.codes();
  const auto row = std::ranges::find(codes, static_cast<std::int32_t>(category)) - codes.begin();
  return fmt::format("{}, column {}: {}", place_(static_cast<std::size_t>(row)),
                     text::quote(text_.name()), text::quote(text_.categories()[category]));
}

std::optional<std::size_t> ColumnReading::first_word() const {
  for (const std::int32_t code : text_.codes()) {
    if (code != Column::missing_code && kinds_[code] == Kind::word) return code;
  }
  return std::nullopt;
}

bool ColumnReading::looks_continuous(std::size_t many) const {
  std::size_t count = 0;
  bool has_fraction = false;
  for (std::size_t category = 0; category < kinds_.size(); ++category) {
    if (kinds_[category] != Kind::value) continue;
    ++count;
    const auto& [first, second] = readings_[category].values;
    const double value = first.value_or(second.value_or(0)) * (unit_ == "%" ? 100 : 1);
    has_fraction = has_fraction || std::abs(value - std::round(value)) > 1e-9;
  }
  return count > many || (has_fraction && count > 2);
}

bool ColumnReading::is_numeric(const Context& context) const {
  const auto values = static_cast<std::size_t>(std::ranges::count(kinds_, Kind::value));
  const auto word = first_word();
  if (!word) {
    // "1st" or "36 months" in a few variants name a kind of thing, and others may follow.
    const bool is_label =
        !unit_.empty() && unit_ != "%" && !read_number(unit_ + "1") && !looks_continuous(5);
    return (values > 0 || kinds_.empty()) && !is_label;
  }
  const auto words = static_cast<std::size_t>(std::ranges::count(kinds_, Kind::word));
  const auto word_cells =
      static_cast<std::size_t>(std::ranges::count_if(text_.codes(), [&](std::int32_t code) {
        return code != Column::missing_code && kinds_[code] == Kind::word;
      }));
  const bool are_few =
      (words <= 5 && values > 2 * words) || (20 * word_cells <= text_.rows() && values > words);
  const std::string finding = fmt::format("{} is not a {}", cell(*word), name_of(meaning_));
  if (are_few && looks_continuous(10)) {
    fail(
        "{} ({} of {}). Correct it; or give `missing={}` if it means no "
        "value, `skip_lines` if the line is no row, or `categorical={}` if the column holds "
        "categories",
        finding, word_cells, text::counted(text_.rows(), "cell"),
        text::quote(text_.categories()[*word]), text::quote(text_.name()));
  }
  if (values >= (words <= 20 ? 1 : 5) * words) {
    context.warn(
        finding +
        ", so the column is read as categories; correct the cell, or confirm with `categorical`");
  }
  return false;
}

bool ColumnReading::has_only_values() const { return std::ranges::count(kinds_, Kind::word) == 0; }

bool ColumnReading::is_plain() const {
  return settled_[0] != 1U && std::ranges::all_of(text_.categories(), [](const std::string& text) {
           return parse_cell(text).has_value();
         });
}

bool ColumnReading::is_undecided() const {
  return meaning_ == Meaning::number && !evidence_.numbers[0] && !evidence_.numbers[1] &&
         (doubts_points_ || std::ranges::any_of(readings_, &CellReading::needs_convention));
}

std::size_t ColumnReading::choose_convention(const Notation* trained,
                                             const CellEvidence& file) const {
  const bool is_number = meaning_ == Meaning::number;
  if (const auto settled = settled_[is_number ? 0 : 1]) return *settled;
  const auto& own = is_number ? evidence_.numbers : evidence_.dates;
  const bool has_own = own[0] || own[1];
  const auto shown = only_one(has_own ? own : (is_number ? file.numbers : file.dates));

  std::optional<std::size_t> choice = shown;
  for (std::size_t category = 0; category < kinds_.size(); ++category) {
    const CellReading& reading = readings_[category];
    if (kinds_[category] != Kind::value || !reading.is_ambiguous()) continue;
    // What the cell would be if it were alone. The other rows must not change that.
    std::optional<std::size_t> alone;
    if (trained != nullptr)
      alone = is_number ? convention_of(trained->decimal) : convention_of(trained->date_order);
    const bool is_open = reading.needs_convention || (doubts_points_ && !shown);
    if (!alone && !is_open && (trained != nullptr || !has_own)) alone = 0;
    choice = alone ? alone : shown;
    if (choice && !(own[0] && own[1]) && (!shown || shown == choice)) continue;
    const Notation plain = {.meaning = meaning_};
    fail("{} could be {} or {}{}; give {}", cell(category),
         plain.spell(reading.values[0].value_or(0)), plain.spell(reading.values[1].value_or(0)),
         trained != nullptr && alone && shown ? ", and other cells are not written as in training"
                                              : "",
         is_number ? "`decimal=\"point\"` or `decimal=\"comma\"`"
                   : "`date_order=\"mdy\"` or `date_order=\"dmy\"`");
  }
  return has_own ? only_one(own).value_or(0) : choice.value_or(0);
}

Column ColumnReading::numbers(const Notation* trained, const CellEvidence& file) const {
  if (const auto word = first_word()) {
    fail(
        "{} is not a {}{}; correct it, leave the cell empty, or give `missing={}` if it means no "
        "value or `skip_lines` if the line is no row",
        cell(*word), name_of(meaning_), unit_.empty() ? "" : " in " + text::quote(unit_),
        text::quote(text_.categories()[*word]));
  }
  const std::size_t convention = choose_convention(trained, file);
  Notation notation = {.meaning = meaning_, .unit = unit_};
  std::vector<double> values(kinds_.size() + 1, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t category = 0; category < kinds_.size(); ++category) {
    if (kinds_[category] != Kind::value) continue;
    const CellReading& reading = readings_[category];
    values[category + 1] =
        reading.values[convention].value_or(reading.values[1 - convention].value_or(0));
    const bool differs = reading.values[0] != reading.values[1];
    if (meaning_ == Meaning::number && differs &&
        (reading.needs_convention || doubts_points_ || convention == 1))
      notation.decimal = static_cast<Decimal>(convention + 1);
    if (meaning_ == Meaning::date && differs)
      notation.date_order = static_cast<DateOrder>(convention + 1);
    const bool is_other_unit =
        trained != nullptr && !reading.unit.empty() && reading.unit != trained->unit;
    if (is_other_unit && (!trained->unit.empty() || !read_number(unit_ + "1"))) {
      fail("{} is in {}, and training's column was {}; write the values as they were then",
           cell(category), text::quote(unit_),
           trained->unit.empty() ? "plain numbers" : "in " + text::quote(trained->unit));
    }
  }
  std::vector<double> numbers(text_.rows());
  std::ranges::transform(text_.codes(), numbers.begin(),
                         [&](std::int32_t code) { return values[code + 1]; });
  Column column = Column::numeric(text_.name(), std::move(numbers), std::move(notation));
  if (trained != nullptr) require_meaning(column, *trained, place_);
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
