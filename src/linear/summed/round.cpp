#include "linear/summed/round.hpp"

#include <type_traits>

#include "core/fail.hpp"

namespace hingewood::linear {
namespace {

void visit_head(auto& round, const auto& visit) {
  visit(round.shape, round.epsilon, round.constant, round.offset, round.bounds.low,
        round.bounds.high, round.reach, round.is_precise, round.is_direct, round.costs,
        round.centre);
}

void visit_query(auto& query, const auto& visit) {
  visit(query.kind, query.sides.positive, query.sides.negative, query.width, query.sampling,
        query.weights, query.other, query.steps);
}

void require(bool holds) {
  if (!holds) fail("a round of the fit is damaged; run the same Hingewood on every machine");
}

struct Reader {
  std::span<const double> later;

  void read(double& value) {
    require(!later.empty());
    value = later.front();
    later = later.subspan(1);
  }

  template <class Whole>
  void read(Whole& value) {
    double number = 0;
    read(number);
    require(std::abs(number) < 0x1p53);
    value = static_cast<Whole>(static_cast<std::int64_t>(number));
  }

  void read(std::vector<double>& values) {
    std::size_t size = 0;
    read(size);
    require(size <= later.size());
    values.assign(later.begin(), later.begin() + static_cast<std::ptrdiff_t>(size));
    later = later.subspan(size);
  }
};

bool is_whole(const Round& round, const Query& query) {
  const auto is_class = [&](std::int32_t label) {
    return label >= 0 && label < std::ssize(round.costs);
  };
  const auto [positive, negative] = query.sides;
  if (negative != Sides::rest && !(is_class(positive) && is_class(negative))) return false;
  if (query.kind == QueryKind::totals || query.kind == QueryKind::moments) return true;
  const bool needs_other = query.kind != QueryKind::derivatives;
  return query.kind <= QueryKind::product && query.weights.size() == round.columns() &&
         query.other.size() == (needs_other ? round.columns() : 0);
}

}  // namespace

std::vector<double> encode_round(const Round& round) {
  std::vector<double> numbers;
  const auto write = [&]<class Field>(const Field& field) {
    if constexpr (std::is_class_v<Field>) {
      numbers.push_back(static_cast<double>(field.size()));
      numbers.insert(numbers.end(), field.begin(), field.end());
    } else {
      numbers.push_back(static_cast<double>(field));
    }
  };
  const auto write_all = [&](const auto&... fields) { (write(fields), ...); };
  visit_head(round, write_all);
  for (const Query& query : round.queries) visit_query(query, write_all);
  return numbers;
}

Round decode_round(std::span<const double> numbers) {
  Reader reader = {numbers};
  const auto read_all = [&](auto&... fields) { (reader.read(fields), ...); };
  Round round;
  visit_head(round, read_all);
  while (!reader.later.empty()) {
    visit_query(round.queries.emplace_back(), read_all);
    require(is_whole(round, round.queries.back()));
  }
  return round;
}

std::size_t answer::triangle_size(const Round& round, const Query& query) {
  const bool has_one = query.kind == QueryKind::derivatives && round.is_direct;
  return has_one ? round.columns() * (round.columns() + 1) / 2 : 0;
}

std::size_t answer::size(const Round& round, const Query& query) {
  if (query.kind == QueryKind::line) return line_size * query.steps.size();
  if (query.kind == QueryKind::product) return round.columns();
  if (query.kind != QueryKind::derivatives)
    return statistics_size + (2 * round.costs.size()) + round.columns();
  return derivatives_size + (3 * round.columns()) +
         (round.is_direct ? triangle_size(round, query) : round.columns());
}

}  // namespace hingewood::linear
