#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hingewood/schema.hpp"

namespace hingewood::data {

/// The words that stand for no value in the columns of a model, and in rows from that `source`.
std::vector<std::string> missing_words_of(const Schema& schema, const Source& source = {});

/// Those of the words that are finite numbers, such as -999.
std::vector<double> numbers_among(std::span<const std::string> words);

/// The one rule by which a cell of a file, a frame or an export finds its category. The trimmed
/// cell is tried as the exact text, as a word for no value, by its number or `folded` text if only
/// one category has that, and last as a database's spelling, as "true" and 1 are of "yes".
class CategoryIndex {
 public:
  static constexpr int unseen = -1;
  static constexpr int missing = -2;

  using Texts = std::unordered_map<std::string, int>;

  CategoryIndex(std::span<const std::string> names, std::span<const std::string> missing_words);

  /// An index into the names, `unseen` or `missing`.
  [[nodiscard]] int find(const std::string& text) const;

  /// The tables that `find` tries, in this order. Ambiguous entries are `unseen`.
  [[nodiscard]] const Texts& by_text() const { return by_text_; }
  [[nodiscard]] const std::map<long double, int>& by_value() const { return by_value_; }
  [[nodiscard]] const Texts& by_folded() const { return by_folded_; }

 private:
  /// The entry of `by_value` or `by_folded`, which gets `code` if it is new.
  int& loose_entry(std::string_view text, int code);
  void add_booleans(std::span<const std::string> names);
  void add_instant(std::string_view name, int code);

  Texts by_text_;
  std::map<long double, int> by_value_;
  Texts by_folded_;
};

}  // namespace hingewood::data
