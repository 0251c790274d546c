#include "io/csv/text.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/category_coder.hpp"
#include "data/near_names.hpp"
#include "io/encoding.hpp"
#include "text/messages.hpp"
#include "text/unicode.hpp"

namespace hingewood::io {
namespace {

/// Gives each category the text that `rewrite` returns, and merges those that are then equal.
template <class Rewrite>
Column rewritten(const Column& column, const Rewrite& rewrite) {
  data::CategoryCoder coder;
  for (const std::string& category : column.categories()) coder.add(rewrite(category));
  const Column fresh = std::move(coder).finish("");
  std::vector<std::int32_t> codes(column.rows());
  std::ranges::transform(column.codes(), codes.begin(), [&](std::int32_t code) {
    return code == Column::missing_code ? code : fresh.codes()[code];
  });
  return Column::categorical(column.name(), std::move(codes),
                             {fresh.categories().begin(), fresh.categories().end()});
}

}  // namespace

Column text_column(std::string name, std::span<const std::string_view> cells,
                   std::span<const std::string> missing, bool& recoded) {
  data::CategoryCoder coder;
  for (const std::string_view cell : cells) coder.add(cell);
  Column raw = std::move(coder).finish(std::move(name));
  const auto is_missing = [&](std::string_view cell) {
    return std::ranges::find(missing, cell) != missing.end();
  };
  const auto is_clean = [&](const std::string& cell) {
    return text::is_utf8(cell) && data::unpadded(cell).size() == cell.size() && !is_missing(cell);
  };
  if (std::ranges::all_of(raw.categories(), is_clean)) return raw;
  return rewritten(raw, [&](const std::string& category) {
    const std::string cell(data::unpadded(decoded(category, recoded)));
    return is_missing(cell) ? std::string() : cell;
  });
}

Column resolve_case(const Column& column, LetterCase choice, bool is_target,
                    const data::Place& place, const Context& context) {
  if (choice == LetterCase::keep) return column;
  const auto categories = column.categories();
  std::unordered_map<std::string, std::size_t> spellings;
  std::optional<std::size_t> variant;
  for (std::size_t index = 0; index < categories.size(); ++index) {
    if (!spellings.emplace(data::folded(categories[index]), index).second && !variant)
      variant = index;
  }
  if (!variant) return column;
  const auto spelling_of = [&](const std::string& text) {
    return categories[spellings.at(data::folded(text))];
  };
  const bool is_boolean = spellings.size() == spellings.count("true") + spellings.count("false");
  if (choice == LetterCase::merge || is_boolean) {
    // The commonest spelling stands for all, or one typing error could rename a class.
    std::vector<std::size_t> counts(categories.size());
    for (const std::int32_t code : column.codes()) {
      if (code != Column::missing_code) ++counts[code];
    }
    for (std::size_t index = 0; index < categories.size(); ++index) {
      std::size_t& chosen = spellings.at(data::folded(categories[index]));
      if (counts[index] > counts[chosen]) chosen = index;
    }
    return rewritten(column, spelling_of);
  }
  const auto row = std::ranges::find(column.codes(), static_cast<std::int32_t>(*variant)) -
                   column.codes().begin();
  const std::string finding = fmt::format(
      "{}, column {}: {} differs from {} only in {}", place(static_cast<std::size_t>(row)),
      text::quote(column.name()), text::quote(categories[*variant]),
      text::quote(spelling_of(categories[*variant])),
      categories[*variant].size() == spelling_of(categories[*variant]).size() ? "case"
                                                                              : "how it is typed");
  if (is_target)
    fail("{}; give `case=\"merge\"` if they are one class, or `case=\"keep\"` if they are two",
         finding);
  // Identifiers are bound to have such variants.
  if (2 * categories.size() <= column.rows() || column.rows() < 50) {
    context.warn(finding +
                 ", and is kept apart; settle that with `case=\"merge\"` or `case=\"keep\"`");
  }
  return column;
}

}  // namespace hingewood::io
