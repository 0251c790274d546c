#include "data/near_names.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "data/spelling.hpp"

namespace hingewood {
namespace {

/// Of a character that takes two bytes in UTF-8.
char32_t lower(char32_t letter) {
  const auto within = [&](char32_t first, char32_t last) {
    return letter >= first && letter <= last;
  };
  if ((within(U'À', U'Þ') && letter != U'×') || within(U'Α', U'Ω') || within(U'А', U'Я'))
    return letter + 0x20;
  if (within(U'Ѐ', U'Џ')) return letter + 0x50;
  if (within(U'Ā', U'į') || within(U'Ŋ', U'ŷ')) return letter | 1U;
  return within(U'Ĺ', U'ň') || within(U'Ź', U'ž') ? letter + (letter & 1U) : letter;
}

/// Zero if the two make no letter of Latin-1.
char32_t accented(char base, char32_t accent) {
  struct Accent {
    char32_t mark;
    std::string_view bases;
    std::u32string_view letters;
  };
  constexpr std::array<Accent, 7> accents = {{{0x300, "aeiou", U"àèìòù"},
                                              {0x301, "aeiouy", U"áéíóúý"},
                                              {0x302, "aeiou", U"âêîôû"},
                                              {0x303, "ano", U"ãñõ"},
                                              {0x308, "aeiouy", U"äëïöüÿ"},
                                              {0x30A, "a", U"å"},
                                              {0x327, "c", U"ç"}}};
  const auto* found = std::ranges::find(accents, accent, &Accent::mark);
  const std::size_t place =
      found == accents.end() ? std::string_view::npos : found->bases.find(base);
  return place == std::string_view::npos ? 0 : found->letters[place];
}

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return key;
}

/// Insertions, deletions, changes and swaps of neighbours.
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
  std::string result;
  for (std::size_t place = 0; place < text.size(); ++place) {
    auto byte = static_cast<unsigned char>(text[place]);
    if (const std::string_view wide = text.substr(place, 3);
        wide.size() == 3 && wide >= "\uff01" && wide <= "\uff5e") {
      byte = static_cast<unsigned char>((((wide[1] & 1U) << 6U) | (wide[2] & 0x3FU)) + 0x20);
      place += 2;
    }
    if ((byte & 0xE0U) != 0xC0 || place + 1 == text.size()) {
      result += static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte + 0x20 : byte);
      continue;
    }
    char32_t letter =
        lower(((byte & 0x1FU) << 6U) | (static_cast<unsigned char>(text[++place]) & 0x3FU));
    if (letter == U'\u00a0') {
      result += ' ';
      continue;
    }
    if (const char32_t joined = result.empty() ? 0 : accented(result.back(), letter); joined != 0) {
      result.pop_back();
      letter = joined;
    }
    result += static_cast<char>(0xC0U | (letter >> 6U));
    result += static_cast<char>(0x80U | (letter & 0x3FU));
  }
  return result;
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
  const std::string key = name_key(typed.substr(0, longest));
  std::size_t least = (key.size() / 3) + 2;
  std::optional<std::string> nearest;
  for (const std::string& name : names) {
    if (name.empty()) continue;
    const std::string other = name_key(std::string_view(name).substr(0, longest));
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
  return nearest ? "did you mean " + quote(*nearest) + "?" : "its columns are " + quote_list(names);
}

}  // namespace hingewood
