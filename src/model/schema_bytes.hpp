#pragma once

#include "hingewood/schema.hpp"
#include "model/bytes.hpp"

namespace hingewood {

void write_schema(ByteWriter& out, const Schema& schema);
Schema read_schema(ByteReader& in);

}  // namespace hingewood
