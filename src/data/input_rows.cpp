#include "data/input_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/category_coder.hpp"
#include "data/cells/category_index.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "data/sparse_rows.hpp"
#include "text/messages.hpp"

namespace hingewood::data {
namespace {

/// A LIBSVM file is as wide as its highest index, and starts at 0 only if it uses index 0, so two
/// files from one source can differ in both.
Matrix conform_libsvm(const Table& table, const Schema& schema, InputMismatches& mismatches) {
  const Matrix& block = *table.block();
  const bool same_format = schema.format == Format::libsvm;
  const std::size_t own_first = table.source().first_index;
  const std::size_t first = same_format ? schema.first_index : own_first;
  if (first == own_first && block.columns() == schema.width) return block;

  SparseRows<> inside;
  for (std::size_t row = 0; row < block.rows(); ++row) {
    block.for_each_stored(row, [&](std::size_t column, double value) {
      const std::size_t index = column + own_first;
      if (index >= first && index - first < schema.width) {
        inside.add(index - first, value);
      } else if (same_format) {
        ++mismatches.ignored_values;
      } else {
        fail("{}: index {} is beyond the model's {} columns; give the columns that it learnt from",
             table.place(row), index, schema.width);
      }
    });
    inside.end_row();
  }
  mismatches.known_indices = fmt::format("{} to {}", first, first + schema.width - 1);
  return std::move(inside).finish(schema.width);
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
  const std::vector<std::string> wanted = column_names(schema);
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
    fail("{} lacks {}, which the model needs; {}", table.title(), text::quote_list(absent),
         nearest ? fmt::format("rename {} if that is {}", text::quote(*nearest),
                               text::quote(absent.front()))
                 : "add or rename it; its columns are " + text::quote_list(table.names()));
  }
  return positions;
}

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// A file's reader has done this already, but a frame's numbers come as they are.
Column without_sentinels(const Column& column, std::span<const double> sentinels) {
  const auto is_sentinel = [&](double value) { return std::ranges::count(sentinels, value) > 0; };
  if (sentinels.empty() || std::ranges::none_of(column.numbers(), is_sentinel)) return column;
  std::vector<double> numbers(column.numbers().begin(), column.numbers().end());
  std::ranges::replace_if(numbers, is_sentinel, missing);
  return Column::numeric(column.name(), std::move(numbers), column.notation());
}

}  // namespace

void InputMismatches::warn(const Context& context) const {
  if (unseen_cells > 0) {
    context.warn(fmt::format(
        "{} with a category unseen in training, such as {}, counted as none of the known ones",
        text::counted(unseen_cells, "cell"), first_unseen));
  }
  if (ignored_values > 0) {
    context.warn(fmt::format("ignored {} with an index outside the {} of training",
                             text::counted(ignored_values, "value"), known_indices));
  }
  // One row with a gap says nothing of its column.
  if (rows > 1 && !empty_columns.empty()) {
    const std::size_t others = empty_columns.size() - 1;
    std::string names;
    for (const auto& [column, name] : empty_columns | std::views::take(20))
      names += (names.empty() ? "" : ", ") + name;
    context.warn(
        fmt::format("{} {}{} {} no value in any of the {} rows, so the predictions do without {}; "
                    "check the data",
                    others == 0 ? "column" : "columns", names,
                    others < 20 ? "" : fmt::format(" and {} more", others - 19),
                    others == 0 ? "has" : "have", rows, others == 0 ? "it" : "them"));
  }
}

InputRows::InputRows(const Table& table, const Schema& schema, const Context& context)
    : table_(&table), schema_(&schema) {
  InputMismatches mismatches;
  conform(mismatches, context);
  mismatches.warn(context);
}

InputRows::InputRows(const Table& table, const Schema& schema, InputMismatches& mismatches,
                     const Context& context)
    : table_(&table), schema_(&schema) {
  conform(mismatches, context);
}

void InputRows::conform(InputMismatches& mismatches, const Context& context) {
  const Table& table = *table_;
  const Schema& schema = *schema_;
  const bool in_order = table.names().empty() || schema.features.empty() ||
                        std::ranges::equal(table.names(), schema.features, {}, {}, &Feature::name);
  if (table.block() == nullptr || has_categories(schema) || !in_order ||
      !numbers_among(schema.missing).empty()) {
    gather_columns(mismatches, context);
  } else if (table.format() == Format::libsvm) {
    block_ = conform_libsvm(table, schema, mismatches);
  } else {
    require_same_width(table, schema);
    block_ = *table.block();
  }
  find_empty_columns(mismatches);
}

void InputRows::gather_columns(InputMismatches& mismatches, const Context& context) {
  const std::vector<double> sentinels =
      schema_->missing.empty() ? std::vector<double>()
                               : numbers_among(missing_words_of(*schema_, table_->source()));
  for (const std::size_t position : match_columns(*table_, *schema_)) {
    context.throw_if_cancelled();
    const std::size_t index = columns_.size();
    const Column given = table_->column_at(position);
    const Notation* trained =
        schema_->features.empty() ? nullptr : &schema_->features[index].notation;
    if (is_text(*schema_, index)) {
      const TfIdf& words =
          texts_.try_emplace(index, as_categorical(given), schema_->features[index]).first->second;
      std::vector<double> cells(given.rows());
      for (std::size_t row = 0; row < cells.size(); ++row)
        cells[row] = words.is_empty(row) ? missing : unseen;
      columns_.push_back(Column::numeric(given.name(), std::move(cells)));
    } else if (has_levels(*schema_, index) &&
               given.notation() == schema_->features[index].notation) {
      columns_.push_back(given);
    } else if (is_categorical(*schema_, index) || has_levels(*schema_, index)) {
      columns_.push_back(recode(as_categorical(given), index, mismatches));
    } else {
      columns_.push_back(without_sentinels(as_numeric(given, *table_, trained), sentinels));
    }
    starts_.push_back(columns_.back().numbers().data());
  }
}

Column InputRows::recode(const Column& given, std::size_t column,
                         InputMismatches& mismatches) const {
  const CategoryIndex known(category_names(schema_->features[column]),
                            missing_words_of(*schema_, table_->source()));
  std::vector<int> codes = {CategoryIndex::missing};
  for (const std::string& text : given.categories()) codes.push_back(known.find(text));
  const double unseen_value = has_levels(*schema_, column) ? missing : unseen;
  std::vector<double> cells;
  cells.reserve(given.rows());
  for (const std::int32_t own : given.codes()) {
    const int code = codes[static_cast<std::size_t>(own - Column::missing_code)];
    if (code != CategoryIndex::unseen) {
      cells.push_back(code == CategoryIndex::missing ? missing : code);
      continue;
    }
    const std::size_t row = cells.size();
    cells.push_back(unseen_value);
    const std::size_t file_row = table_->source().first_row + row;
    if (mismatches.unseen_cells++ > 0 && file_row >= mismatches.first_unseen_row) continue;
    mismatches.first_unseen_row = file_row;
    mismatches.first_unseen =
        fmt::format("{} ({})", text::quote(given.text_at(row)), place(row, column));
  }
  return Column::numeric(given.name(), std::move(cells));
}

/// It reads no further than each column's first value, which is mostly in the first row.
void InputRows::find_empty_columns(InputMismatches& mismatches) const {
  if (rows() == 0 || (block_ && block_->is_sparse())) return;
  auto& empty = mismatches.empty_columns;
  visit([&](const auto& view) {
    if (mismatches.rows == 0) {
      view.for_each_stored(0, [&](std::size_t column, double value) {
        if (std::isnan(value) && !std::ranges::binary_search(schema_->incomplete_columns, column))
          empty.emplace(column, name(column));
      });
    }
    for (std::size_t row = 0; row < view.rows && !empty.empty(); ++row) {
      view.for_each_stored(row, [&](std::size_t column, double value) {
        if (!std::isnan(value)) empty.erase(column);
      });
    }
  });
  mismatches.rows += rows();
}

std::string InputRows::name(std::size_t column) const {
  if (!schema_->features.empty()) return text::quote(schema_->features[column].name);
  return table_->names().empty() ? std::to_string(column) : text::quote(table_->names()[column]);
}

std::string InputRows::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, column {}", place(row), name(column));
}

}  // namespace hingewood::data
