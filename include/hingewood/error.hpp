#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace hingewood {

/// Bad data or a bad model. The message names the value, where it is and what to do. It
/// writes an option as `header="no"`, which the command spells as a flag.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad usage: a parameter that is unknown, out of range or without meaning for the model.
class ParameterError : public Error {
 public:
  using Error::Error;
};

/// A table in a format that only the Python package reads. The message says how to convert it.
class ForeignFormat : public Error {
 public:
  ForeignFormat(const std::string& message, std::string_view name) : Error(message), format(name) {}

  std::string_view format;  ///< "parquet", "feather" or "excel".
};

/// The caller raised `Context::cancel`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace hingewood
