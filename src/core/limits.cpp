#include "core/limits.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"

namespace hingewood::inline core {
namespace {

struct NamedLimit {
  std::string_view name;
  std::size_t Limits::* member;
};

constexpr std::array named_limits = {NamedLimit{"line_length", &Limits::line_length},
                                     NamedLimit{"columns", &Limits::columns},
                                     NamedLimit{"categories", &Limits::categories},
                                     NamedLimit{"classes", &Limits::classes},
                                     NamedLimit{"decompressed_size", &Limits::decompressed_size},
                                     NamedLimit{"skipped_text", &Limits::skipped_text}};

}  // namespace

std::string past_limit(std::string_view what, const Limits& limits, std::size_t Limits::* limit) {
  return fmt::format(
      "{0} is past the limit {1} of {2}; if that is intended, raise it with `limits({1}=N)`", what,
      std::ranges::find(named_limits, limit, &NamedLimit::member)->name, limits.*limit);
}

void fail_past_limit(std::string_view what, const Limits& limits, std::size_t Limits::* limit) {
  throw Error(past_limit(what, limits, limit));
}

}  // namespace hingewood::inline core

namespace hingewood {

void Limits::set(std::string_view name, std::size_t value) {
  const auto* limit = std::ranges::find(named_limits, name, &NamedLimit::name);
  if (limit == named_limits.end()) {
    fail<ParameterError>(
        "no limit is named '{}'; choose line_length, columns, categories, classes, "
        "decompressed_size or skipped_text",
        name);
  }
  this->*limit->member = value;
}

}  // namespace hingewood
