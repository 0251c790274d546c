#include "data/input_rows.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "data/category_coder.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"

namespace hingewood {
namespace {

/// A LIBSVM file is as wide as its highest index, and starts at 0 only if it uses index 0, so two
/// files from one source can differ in both.
Matrix conform_libsvm(const Table& table, const Schema& schema, Surprises& surprises) {
  const Matrix& block = *table.block();
  const bool same_format = schema.format == Format::libsvm;
  const std::size_t own_first = table.source().first_index;
  const std::size_t first = same_format ? schema.first_index : own_first;
  if (first == own_first && block.columns() == schema.width) return block;

  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> row_starts = {0};
  for (std::size_t row = 0; row < block.rows(); ++row) {
    block.for_each_stored(row, [&](std::size_t column, double value) {
      const std::size_t index = column + own_first;
      if (index >= first && index - first < schema.width) {
        values.push_back(value);
        indices.push_back(static_cast<std::int64_t>(index - first));
      } else if (same_format) {
        ++surprises.ignored_values;
      } else {
        fail("{}: index {} is beyond the model's {} columns; give the columns that it learnt from",
             table.place(row), index, schema.width);
      }
    });
    row_starts.push_back(static_cast<std::int64_t>(values.size()));
  }
  surprises.known_indices = fmt::format("{} to {}", first, first + schema.width - 1);
  return Matrix::sparse(std::move(values), std::move(indices), std::move(row_starts), schema.width);
}

void require_same_width(const Table& table, const Schema& schema) {
  if (table.width() != schema.width) {
    fail("{} has {} columns but the model expects {}; give those that it learnt from, in order",
         table.title(), table.width(), schema.width);
  }
}

/// The table's column for each of the schema's.
std::vector<std::size_t> match_columns(const Table& table, const Schema& schema) {
  std::vector<std::size_t> positions;
  if (table.names().empty() || schema.features.empty()) {
    require_same_width(table, schema);
    positions.resize(schema.width);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  std::vector<std::string> wanted;
  wanted.reserve(schema.features.size());
  for (const Feature& feature : schema.features) wanted.push_back(feature.name);
  std::vector<std::string> absent;
  std::vector<std::string> spare(table.names().begin(), table.names().end());
  const auto matches = match_names(wanted, table.names());
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (const auto match = matches[index]) {
      positions.push_back(*match);
      spare[*match].clear();
    } else {
      absent.push_back(wanted[index]);
    }
  }
  if (!absent.empty()) {
    const auto nearest = nearest_name(absent.front(), spare);
    fail("{} lacks {}, which the model needs; {}", table.title(), quote_list(absent),
         nearest ? fmt::format("rename {} if that is {}", quote(*nearest), quote(absent.front()))
                 : "its columns are " + quote_list(table.names()));
  }
  return positions;
}

Column recode(const Column& column, const Feature& feature) {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  const SpellingIndex known(feature.categories);
  std::vector<double> indices = {missing};
  for (const std::string& text : column.categories()) {
    const auto index = known.find(text);
    const double found = index ? static_cast<double>(*index) : InputRows::unseen;
    indices.push_back(text.empty() ? missing : found);
  }
  std::vector<double> cells;
  cells.reserve(column.rows());
  for (const std::int32_t code : column.codes()) {
    cells.push_back(indices[static_cast<std::size_t>(code - Column::missing_code)]);
  }
  return Column::numeric(feature.name, std::move(cells));
}

}  // namespace

void Surprises::warn(const Context& context) const {
  if (unseen_cells > 0) {
    context.warn(fmt::format(
        "{} with a category unseen in training, such as {}, counted as none of the known ones",
        counted(unseen_cells, "cell"), first_unseen));
  }
  if (ignored_values > 0) {
    context.warn(fmt::format("ignored {} with an index outside the {} of training",
                             counted(ignored_values, "value"), known_indices));
  }
}

InputRows::InputRows(const Table& table, const Schema& schema, const Context& context)
    : table_(&table), schema_(&schema) {
  Surprises surprises;
  conform(surprises, context);
  surprises.warn(context);
}

InputRows::InputRows(const Table& table, const Schema& schema, Surprises& surprises,
                     const Context& context)
    : table_(&table), schema_(&schema) {
  conform(surprises, context);
}

void InputRows::conform(Surprises& surprises, const Context& context) {
  const Table& table = *table_;
  const Schema& schema = *schema_;
  const bool in_order = table.names().empty() || schema.features.empty() ||
                        std::ranges::equal(table.names(), schema.features, {}, {}, &Feature::name);
  if (table.block() == nullptr || has_categories(schema) || !in_order) {
    gather_columns(surprises, context);
  } else if (table.format() == Format::libsvm) {
    block_ = conform_libsvm(table, schema, surprises);
  } else {
    require_same_width(table, schema);
    block_ = *table.block();
  }
}

void InputRows::gather_columns(Surprises& surprises, const Context& context) {
  for (const std::size_t position : match_columns(*table_, *schema_)) {
    context.throw_if_cancelled();
    const std::size_t index = columns_.size();
    const Column given = table_->column_at(position);
    if (is_categorical(*schema_, index)) {
      columns_.push_back(recode(as_categorical(given), schema_->features[index]));
      const auto cells = columns_.back().numbers();
      for (std::size_t row = 0; row < cells.size(); ++row) {
        if (cells[row] != unseen) continue;
        const std::size_t file_row = table_->source().first_row + row;
        if (surprises.unseen_cells++ > 0 && file_row >= surprises.first_unseen_row) continue;
        surprises.first_unseen_row = file_row;
        surprises.first_unseen =
            fmt::format("{} ({})", quote(given.text_at(row)), place(row, index));
      }
    } else {
      columns_.push_back(
          as_numeric(given, *table_,
                     schema_->features.empty() ? nullptr : &schema_->features[index].notation));
    }
    starts_.push_back(columns_.back().numbers().data());
  }
}

std::string InputRows::place(std::size_t row, std::size_t column) const {
  if (!schema_->features.empty()) {
    return fmt::format("{}, column {}", place(row), quote(schema_->features[column].name));
  }
  return fmt::format(
      "{}, column {}", place(row),
      table_->names().empty() ? std::to_string(column) : quote(table_->names()[column]));
}

}  // namespace hingewood
