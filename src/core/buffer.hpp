#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <type_traits>

namespace hingewood::inline core {

/// Memory aligned for any vector, to be released by `std::free`. Large blocks ask for huge pages.
void* allocate_aligned(std::size_t bytes);

/// Aligned work space that is not initialised, so pages that stay unused cost nothing.
template <class Value>
  requires std::is_trivially_copyable_v<Value>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { reset(size); }

  /// Changes the size. The contents are then unspecified.
  void reset(std::size_t size) {
    if (size > capacity_) {
      values_.reset();
      values_.reset(static_cast<Value*>(allocate_aligned(size * sizeof(Value))));
      capacity_ = size;
    }
    size_ = size;
  }

  void assign(std::size_t size, Value value) {
    reset(size);
    std::uninitialized_fill_n(data(), size, value);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Value* data() { return values_.get(); }
  [[nodiscard]] const Value* data() const { return values_.get(); }
  Value& operator[](std::size_t index) { return data()[index]; }
  const Value& operator[](std::size_t index) const { return data()[index]; }

 private:
  struct Release {
    void operator()(Value* values) const { std::free(values); }
  };

  std::unique_ptr<Value, Release> values_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace hingewood::inline core
