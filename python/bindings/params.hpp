#pragma once

#include "hingewood/params.hpp"

namespace hingewood::python {

/// Python would see the bare variant as whichever alternative it holds.
struct BoxedParams {
  Params value;
};

}  // namespace hingewood::python
