#pragma once

#include <string_view>

#include "hingewood/params.hpp"
#include "model/bytes.hpp"

namespace hingewood {

void write_value(ByteWriter& out, const ParamValue& value);
ParamValue read_value(ByteReader& in);

/// Stores parameters by name, so a file from before a parameter existed loads with its default.
void write_params(ByteWriter& out, const Params& params);

Params read_params(ByteReader& in, std::string_view file);

}  // namespace hingewood
