#pragma once

#include <memory>
#include <string>

#include "hingewood/context.hpp"
#include "io/byte_stream.hpp"

namespace hingewood::io {

/// What is inside `bytes`, if they are gzip, xz, zstd or bzip2, or a zip or tar archive of one
/// file, or one of these in another; and else `bytes` themselves. `name` is for messages, and it
/// and `context` must outlive the result.
std::unique_ptr<ByteStream> unpacked(std::unique_ptr<ByteStream> bytes, const std::string& name,
                                     const Context& context);

}  // namespace hingewood::io
