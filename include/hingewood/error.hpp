#pragma once

#include <stdexcept>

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

/// The caller raised `Context::cancel`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace hingewood
