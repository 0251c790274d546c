#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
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
    auto entry = index_.find(text);
    if (entry == index_.end()) {
      entry = index_.emplace(text, static_cast<std::int32_t>(categories_.size())).first;
      categories_.emplace_back(text);
    }
    codes_.push_back(entry->second);
  }

  Column finish(std::string name) && {
    return Column::categorical(std::move(name), std::move(codes_), std::move(categories_));
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, std::int32_t, Hash, std::equal_to<>> index_;
  std::vector<std::string> categories_;
  std::vector<std::int32_t> codes_;
};

/// The column itself if it is categorical, and else one with each number as a category.
Column as_categorical(const Column& column);

}  // namespace hingewood::data
