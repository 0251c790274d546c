#include "hingewood/table.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/fail.hpp"
#include "data/near_names.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

void require_distinct_names(const Table& table) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : table.names()) {
    if (!seen.insert(name).second) {
      fail("{} has two columns named {}; rename one", table.title(), text::quote(name));
    }
  }
}

}  // namespace

Table::Table(std::vector<Column> columns, Source source)
    : format_(Format::columns),
      columns_(std::move(columns)),
      source_(std::make_shared<const Source>(std::move(source))) {
  for (const Column& each : columns_) {
    if (each.rows() != rows()) {
      fail("column {} has {} rows and column {} has {}; give every column the same rows",
           text::quote(each.name()), each.rows(), text::quote(columns_.front().name()), rows());
    }
    names_.push_back(each.name());
  }
  require_distinct_names(*this);
}

Table::Table(Matrix block, std::vector<std::string> names)
    : Table(std::move(block), Format::array, std::nullopt) {
  if (!names.empty() && names.size() != width()) {
    fail("there are {} names for {} columns; name each column once", names.size(), width());
  }
  names_ = std::move(names);
  require_distinct_names(*this);
}

Table::Table(Matrix block, Format format, std::optional<Column> labels, Source source)
    : format_(format),
      block_(std::move(block)),
      labels_(std::move(labels)),
      source_(std::make_shared<const Source>(std::move(source))) {
  if (format == Format::columns) fail("a block cannot have Format::columns; use Format::array");
  if (labels_ && labels_->rows() != rows()) {
    fail("{} has {} rows but there are {} labels; give the labels that belong to it", title(),
         rows(), labels_->rows());
  }
}

std::size_t Table::rows() const {
  if (block_) return block_->rows();
  return columns_.empty() ? 0 : columns_.front().rows();
}

std::size_t Table::width() const { return block_ ? block_->columns() : columns_.size(); }

std::size_t Table::position(std::string_view name) const {
  const auto match = std::find(names_.begin(), names_.end(), name);
  if (match != names_.end()) return static_cast<std::size_t>(match - names_.begin());
  if (names_.empty()) {
    fail("{} has no named columns, so none is {}; LIBSVM and IDX data take no column names",
         title(), text::quote(name));
  }
  const auto numbered = std::find(names_.begin(), names_.end(), "column" + std::string(name));
  if (numbered != names_.end()) return static_cast<std::size_t>(numbered - names_.begin());
  fail("{} has no column {}; {}", title(), text::quote(name), data::suggest(name, names_));
}

Column Table::column(std::string_view name) const { return column_at(position(name)); }

Column Table::column_at(std::size_t index) const {
  if (!block_) return columns_[index];
  std::vector<double> numbers(rows());
  block_->visit([&]<class View>(const View& view) {
    for (std::size_t row = 0; row < view.rows; ++row) {
      if constexpr (View::sparse) {
        view.for_each_stored(row, [&](std::size_t stored, double value) {
          if (stored == index) numbers[row] = value;
        });
      } else {
        numbers[row] = view.row(row)[static_cast<std::ptrdiff_t>(index) * view.column_stride];
      }
    }
  });
  return Column::numeric(names_.empty() ? std::to_string(index) : names_[index],
                         std::move(numbers));
}

Column Table::target(std::string_view name) const {
  if (!name.empty()) return column(name);
  if (labels_) return *labels_;
  if (format_ == Format::images) {
    fail<ParameterError>("{} holds images without labels; name their file with `labels`", title());
  }
  if (names_.empty()) fail("{} has no labels; give one for each row", title());
  fail<ParameterError>("no target is named; give `target` with one of {}",
                       text::quote_list(names_));
}

Table Table::without(std::span<const std::string> names) const {
  if (names.empty()) return *this;
  std::vector<bool> dropped(names_.size());
  for (const std::string& name : names) dropped[position(name)] = true;
  std::vector<Column> kept;
  for (std::size_t index = 0; index < dropped.size(); ++index) {
    if (!dropped[index]) kept.push_back(column_at(index));
  }
  return Table(std::move(kept), *source_);
}

Table Table::take(std::span<const std::size_t> rows) const {
  Source source = *source_;
  source.lines = {};
  for (const std::size_t row : rows) {
    if (row >= this->rows()) fail("row {} is not within a table of {} rows", row, this->rows());
    if (row < source_->lines.size()) source.lines.push_back(source_->lines[row]);
  }
  for (Column& each : source.verbatim) each = each.take(rows);
  Table part = *this;
  part.source_ = std::make_shared<const Source>(std::move(source));
  for (Column& each : part.columns_) each = each.take(rows);
  if (block_) part.block_ = block_->take(rows);
  if (labels_) part.labels_ = labels_->take(rows);
  return part;
}

std::string Table::place(std::size_t row) const {
  const std::string file = source_->name.empty() ? "" : source_->name + ", ";
  return row < source_->lines.size() ? fmt::format("{}line {}", file, source_->lines[row])
                                     : fmt::format("{}row {}", file, source_->first_row + row);
}

std::string Table::title() const { return source_->name.empty() ? "the data" : source_->name; }

}  // namespace hingewood
