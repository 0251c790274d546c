#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hingewood {

/// The items at these places. An empty list stays so.
template <class Value>
std::vector<Value> pick(const std::vector<Value>& list, std::span<const std::size_t> places) {
  std::vector<Value> picked;
  if (list.empty()) return picked;
  picked.reserve(places.size());
  for (const std::size_t place : places) picked.push_back(list[place]);
  return picked;
}

}  // namespace hingewood
