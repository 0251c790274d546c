#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kind_traits.hpp"
#include "core/parameter_table.hpp"
#include "hingewood/params.hpp"

namespace hingewood {

ParameterTable<BlendParams> parameter_table(const BlendParams& params);
std::vector<UnusedParam> unused_parameters(const BlendParams& params, Task task);
KindTraits kind_traits(const BlendParams& params, Task task);

}  // namespace hingewood

namespace hingewood::model {

struct MemberParams {
  double weight = 1;
  Params params;
};

/// Reads `BlendParams::members`, with weights that add up to 1. Throws `ParameterError`.
std::vector<MemberParams> parse_members(std::string_view text);

/// Leaves out defaults, and the parameters that the blend sets for its members.
std::string members_text(std::span<const MemberParams> members);

}  // namespace hingewood::model
