#pragma once

#include <span>

#include "forest/leaf_targets.hpp"
#include "model/file/bytes.hpp"

namespace hingewood::model {

void write_leaf_targets(ByteWriter& out, const forest::LeafTargets& kept);
forest::LeafTargets read_leaf_targets(ByteReader& in, std::span<const Tree> trees);

}  // namespace hingewood::model
