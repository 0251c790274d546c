#include <algorithm>
#include <cmath>

#include "data/schema.hpp"
#include "model/file/sections.hpp"
#include "model/file/short_numbers.hpp"

namespace hingewood::model {

void write_marginals(ByteWriter& out, const data::Marginals& marginals) {
  write_whole(out, marginals.rows);
  for (const data::Marginal& column : marginals.columns) {
    out.flag(column.is_whole);
    write_real(out, column.low);
    write_real(out, column.high);
    write_whole(out, column.edges.size());
    for (const data::Edge& edge : column.edges) {
      write_real(out, edge.value);
      out.flag(edge.is_common);
    }
    for (const std::size_t count : column.counts) write_whole(out, count);
  }
}

data::Marginals read_marginals(ByteReader& in, const Schema& schema) {
  in.require(schema.width <= data::Marginals::most_columns, "it summarises too many columns");
  data::Marginals marginals = {read_whole(in, UINT32_MAX), {}};
  for (std::size_t index = 0; index < schema.width; ++index) {
    data::Marginal& column =
        marginals.columns.emplace_back(data::Marginal{in.flag(), read_real(in), read_real(in)});
    const bool has_categories = data::is_categorical(schema, index);
    column.edges.resize(read_whole(in, has_categories ? 0 : data::Marginal::most_edges));
    bool is_sound =
        std::isfinite(column.low) && std::isfinite(column.high) && column.low <= column.high;
    double previous = -HUGE_VAL;
    for (data::Edge& edge : column.edges) {
      edge = {read_real(in), in.flag()};
      is_sound = is_sound && std::isfinite(edge.value) && edge.value > previous;
      previous = edge.value;
    }
    in.require(is_sound, "a column's summary is wrong");
    column.counts.resize(data::bin_count(column, schema, index));
    std::size_t left = marginals.rows;
    for (std::size_t& count : column.counts) left -= count = read_whole(in, left);
  }
  return marginals;
}

}  // namespace hingewood::model
