#include "model/file/sections.hpp"

#include <algorithm>
#include <functional>

namespace hingewood::model {
namespace {

/// Added to the byte of the meaning.
constexpr int coercion = 128;

}  // namespace

void write_notation(ByteWriter& out, const Notation& notation) {
  out.number(static_cast<std::uint8_t>(static_cast<int>(notation.meaning) +
                                       (notation.coerces ? coercion : 0)));
  out.number(notation.decimal);
  out.number(notation.date_order);
  out.text(notation.unit);
  out.texts(notation.levels);
}

Notation read_notation(ByteReader& in) {
  const int first = in.number<std::uint8_t>();
  const auto meaning = static_cast<Meaning>(first % coercion);
  in.require(meaning <= Meaning::time, "the meaning of a column is unknown");
  return {meaning,
          in.choice(Decimal::comma),
          in.choice(DateOrder::day_first),
          in.text(),
          in.version() > 1 ? in.texts() : std::vector<std::string>(),
          first >= coercion};
}

void write_schema(ByteWriter& out, const Schema& schema) {
  out.number(schema.format);
  out.number(schema.width);
  out.number(static_cast<std::uint8_t>(schema.first_index));
  out.text(schema.target);
  out.number(schema.features.size());
  for (const Feature& feature : schema.features) {
    out.text(feature.name);
    out.number(feature.kind);
    out.texts(feature.categories);
    write_notation(out, feature.notation);
  }
  write_notation(out, schema.target_notation);
  out.texts(schema.table_columns);
  out.texts(schema.missing);
  out.texts(schema.not_missing);
  out.array<std::size_t>(schema.incomplete_columns);
}

Schema read_schema(ByteReader& in) {
  Schema schema;
  schema.format = in.choice(Format::images);
  schema.width = in.number<std::size_t>();
  schema.first_index = in.choice<std::uint8_t>(1);
  schema.target = in.text();
  schema.features.resize(in.count(2 * sizeof(std::size_t)));
  for (Feature& feature : schema.features) {
    feature = {in.text(), in.choice(ColumnKind::categorical), in.texts(), read_notation(in)};
    const auto& categories = feature.categories;
    in.require(categories.empty() == (feature.kind == ColumnKind::numeric) &&
                   (categories.empty() || feature.notation.levels.empty()) &&
                   std::ranges::adjacent_find(categories, std::greater_equal()) == categories.end(),
               "the categories of a column are wrong");
  }
  schema.target_notation = read_notation(in);
  schema.table_columns = in.texts();
  schema.missing = in.texts();
  schema.not_missing = in.texts();
  if (in.version() > 1) schema.incomplete_columns = in.array<std::size_t>();
  in.require(std::ranges::is_sorted(schema.incomplete_columns), "the columns are out of order");
  in.require(
      schema.width > 0 && (schema.features.empty() || schema.features.size() == schema.width),
      "the number of columns is wrong");
  return schema;
}

void write_idf(ByteWriter& out, const Schema& schema) {
  if (std::ranges::none_of(schema.features, &Feature::is_text)) return;
  out.section("WORD", [&] {
    for (const Feature& feature : schema.features) out.array<double>(feature.idf);
  });
}

void read_idf(ByteReader& in, Schema& schema) {
  if (!in.is_at("WORD")) return;
  in.section("WORD", [&](ByteReader& part) {
    for (Feature& feature : schema.features) {
      feature.idf = part.finite_array();
      part.require(feature.idf.empty() ||
                       (feature.idf.size() == feature.categories.size() &&
                        feature.categories.front().empty() && std::ranges::min(feature.idf) >= 1),
                   "the weights of the words are wrong");
    }
  });
}

}  // namespace hingewood::model
