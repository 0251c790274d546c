#include "data/words.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "text/unicode.hpp"

namespace hingewood {
namespace {

void find_words(std::span<const std::string> texts, Column::Words& out) {
  std::unordered_map<std::string, std::uint32_t> numbers;
  std::vector<std::uint32_t> stream;
  std::vector<std::size_t> ends;
  std::vector<std::string> words;
  for (const std::string& own : texts) {
    words.clear();
    text::append_words(own, words);
    for (std::string& word : words) {
      const auto next = static_cast<std::uint32_t>(numbers.size());
      stream.push_back(numbers.try_emplace(std::move(word), next).first->second);
    }
    ends.push_back(stream.size());
  }
  std::vector<std::pair<std::string, std::uint32_t>> sorted(numbers.begin(), numbers.end());
  std::ranges::sort(sorted);
  std::vector<std::uint32_t> ranks(sorted.size());
  for (auto& [word, number] : sorted) {
    ranks[number] = static_cast<std::uint32_t>(out.all.size());
    out.all.push_back(std::move(word));
  }
  for (std::uint32_t& word : stream) word = ranks[word];
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    const auto own = std::span(stream).subspan(begin, end - begin);
    std::ranges::sort(own);
    for (const std::uint32_t word : own) {
      if (out.counts.size() == out.starts.back() || out.counts.back().word != word)
        out.counts.push_back({word, 0});
      ++out.counts.back().times;
    }
    out.starts.push_back(out.counts.size());
    begin = end;
  }
}

}  // namespace

const Column::Words& Column::words() const {
  Words& own = *cells_->words;
  std::call_once(own.is_found, [&] { find_words(categories(), own); });
  return own;
}

}  // namespace hingewood

namespace hingewood::data {

bool holds_sentences(const Column& column) {
  const std::size_t distinct = column.categories().size();
  if (distinct < 20 || distinct * (distinct > 100 ? 20 : 2) <= column.rows()) return false;
  const std::size_t sampled = std::min<std::size_t>(distinct, 200);
  std::size_t words = 0;
  std::size_t small = 0;  // Names and addresses start their words with capitals.
  for (std::size_t index = 0; index < sampled; ++index) {
    bool starts_word = true;
    for (const auto& [code, bytes] :
         text::characters(text::prefix(column.categories()[index * distinct / sampled], 1000))) {
      if (starts_word && code != ' ') {
        ++words;
        small += text::upper(bytes) != bytes ? 1 : 0;
      }
      starts_word = code == ' ' || text::width(code) == 2;
    }
  }
  return small >= 3 * sampled || words >= 8 * sampled;
}

void fit_vocabulary(Feature& feature, const Column& column, std::span<const double> weights) {
  const Column::Words& words = column.words();
  std::vector<double> by_text(column.categories().size());
  double total = 0;
  for (std::size_t row = 0; row < column.rows(); ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    total += weight;
    if (const std::int32_t code = column.codes()[row]; code != Column::missing_code)
      by_text[code] += weight;
  }
  std::vector<double> frequencies(words.all.size());
  std::vector<std::size_t> texts(words.all.size());
  for (std::int32_t code = 0; code < std::ssize(by_text); ++code) {
    if (by_text[code] == 0) continue;
    for (const auto [word, times] : words.of(code)) {
      frequencies[word] += by_text[code];
      ++texts[word];
    }
  }
  // A word of very few texts may be a name or a secret. Copies of a text count once.
  constexpr std::size_t fewest = 3;
  feature = {.name = feature.name, .kind = ColumnKind::categorical, .categories = {""}, .idf = {1}};
  for (std::size_t word = 0; word < words.all.size(); ++word) {
    if (texts[word] < fewest) continue;
    feature.categories.push_back(words.all[word]);
    feature.idf.push_back(1 + std::log(std::max(total / frequencies[word], 1.0)));
  }
}

TfIdf::TfIdf(const Column& column, const Feature& feature)
    : column_(column), words_(&column.words()), idf_(feature.idf) {
  const std::vector<std::string>& known = feature.categories;
  places_.reserve(words_->all.size());
  std::size_t place = 0;
  for (const std::string& word : words_->all) {
    while (place + 1 < known.size() && known[place] < word) ++place;
    places_.push_back(known[place] == word ? place : 0);
  }
}

std::size_t TfIdf::cell_count(std::size_t row) const {
  return std::ranges::count_if(words_->of(column_.codes()[row]),
                               [&](auto own) { return places_[own.word] > 0; });
}

std::vector<TfIdf::Cell> TfIdf::cells(std::size_t row) const {
  std::vector<Cell> found;
  found.reserve(words_->of(column_.codes()[row]).size());
  double squares = 0;
  for (const auto [word, times] : words_->of(column_.codes()[row])) {
    if (places_[word] == 0) continue;
    const double value = idf_[places_[word]] * (times == 1 ? 1 : 1 + std::log(times));
    found.push_back({places_[word], value});
    squares += value * value;
  }
  for (Cell& cell : found) cell.value /= std::sqrt(squares);
  return found;
}

}  // namespace hingewood::data
