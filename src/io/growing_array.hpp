#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <type_traits>

namespace hingewood::io {

/// Room for values whose number is known only at the end of a file. It is not initialised, and
/// `realloc` moves a large block by its page table, so growing never holds the values twice.
template <class Value>
  requires std::is_trivially_copyable_v<Value>
class GrowingArray {
 public:
  GrowingArray() = default;
  GrowingArray(const GrowingArray&) = delete;
  GrowingArray& operator=(const GrowingArray&) = delete;
  ~GrowingArray() { std::free(values_); }

  /// Keeps the values.
  void reserve(std::size_t count) {
    if (count <= capacity_) return;
    const std::size_t capacity = std::max(count, capacity_ + (capacity_ / 8));
    void* larger = std::realloc(values_, capacity * sizeof(Value));
    if (larger == nullptr) throw std::bad_alloc();
    values_ = static_cast<Value*>(larger);
    capacity_ = capacity;
  }

  [[nodiscard]] Value* data() { return values_; }

 private:
  Value* values_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace hingewood::io
