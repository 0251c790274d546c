#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hingewood/table.hpp"

namespace hingewood::data {

/// Builds a categorical column row by row, numbering categories as they first appear.
class CategoryCoder {
 public:
  /// Empty text is a missing value.
  void add(std::string_view text) {
    if (text.empty()) {
      codes_.push_back(Column::missing_code);
      return;
    }
    if (2 * categories_.size() >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
    Slot& slot = find(hash, [&](const Slot& each) {
      return each.hash == hash && categories_[each.code] == text;
    });
    if (slot.code == Column::missing_code) {
      slot = {hash, static_cast<std::int32_t>(categories_.size())};
      categories_.emplace_back(text);
    }
    codes_.push_back(slot.code);
  }

  Column finish(std::string name) && {
    return Column::categorical(std::move(name), std::move(codes_), std::move(categories_));
  }

 private:
  /// Open addressing takes a third of the memory of a map of strings, which counts for identifiers.
  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t code = Column::missing_code;
  };

  /// The first slot that is free or `matches`.
  Slot& find(std::uint32_t hash, const auto& matches) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.code == Column::missing_code || matches(slot)) return slot;
    }
  }

  void grow() {
    const std::size_t size = std::max<std::size_t>(2 * slots_.size(), 8);
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.code != Column::missing_code)
        find(slot.hash, [](const Slot&) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::string> categories_;
  std::vector<std::int32_t> codes_;
};

/// The column itself if it is categorical, and else one with each number as a category.
Column as_categorical(const Column& column);

}  // namespace hingewood::data
