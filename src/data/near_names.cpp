#include "data/near_names.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "text/messages.hpp"
#include "text/unicode.hpp"

namespace hingewood::data {
namespace {

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return key;
}

/// Optimal string alignment: insertions, deletions, changes and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> old = older;
  std::vector<std::size_t> row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t done = 1; done <= from.size(); ++done) {
    std::swap(older, old);
    std::swap(old, row);
    row[0] = done;
    for (std::size_t place = 1; place <= to.size(); ++place) {
      row[place] = std::min({old[place] + 1, row[place - 1] + 1,
                             old[place - 1] + (from[done - 1] == to[place - 1] ? 0 : 1)});
      if (done > 1 && place > 1 && from[done - 1] == to[place - 2] &&
          from[done - 2] == to[place - 1]) {
        row[place] = std::min(row[place], older[place - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string folded(std::string_view text) {
  if (text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  return text::case_folded(text);
}

std::vector<std::optional<std::size_t>> match_names(std::span<const std::string> wanted,
                                                    std::span<const std::string> given) {
  std::vector<std::optional<std::size_t>> matches(wanted.size());
  std::unordered_map<std::string_view, std::size_t> by_text;
  for (std::size_t place = 0; place < given.size(); ++place) by_text.emplace(given[place], place);
  std::vector<bool> is_taken(given.size());
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const auto entry = by_text.find(wanted[index]);
    if (entry == by_text.end()) continue;
    matches[index] = entry->second;
    is_taken[entry->second] = true;
  }
  if (std::ranges::count(matches, std::optional<std::size_t>()) == 0) return matches;
  std::unordered_map<std::string, std::optional<std::size_t>> by_key;
  for (std::size_t place = 0; place < given.size(); ++place) {
    if (is_taken[place]) continue;
    if (const auto [entry, fresh] = by_key.emplace(name_key(given[place]), place); !fresh)
      entry->second.reset();
  }
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (!matches[index]) std::swap(matches[index], by_key[name_key(wanted[index])]);
  }
  return matches;
}

std::optional<std::string> nearest_name(std::string_view typed,
                                        std::span<const std::string> names) {
  constexpr std::size_t longest = 100;
  const std::string key = name_key(text::prefix(typed, longest));
  std::size_t least = (key.size() / 3) + 2;
  std::optional<std::string> nearest;
  for (const std::string& name : names) {
    if (name.empty()) continue;
    const std::string other = name_key(text::prefix(name, longest));
    std::size_t distance = edit_distance(key, other);
    if (key.size() > 2 && other.find(key) != std::string::npos)
      distance = std::min<std::size_t>(distance, 2);
    if (distance >= least || distance >= key.size()) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

std::string suggest(std::string_view typed, std::span<const std::string> names) {
  const auto nearest = nearest_name(typed, names);
  return nearest ? "did you mean " + text::quote(*nearest) + "?"
                 : "its columns are " + text::quote_list(names);
}

}  // namespace hingewood::data
