#include "model/file/sections.hpp"

#include <utility>

#include "core/fail.hpp"

namespace hingewood::model {
namespace {

/// The alternatives of `ParamValue`, in its order.
enum class Type : std::uint8_t { none, flag, whole, real, text, weights };
static_assert(std::variant_size_v<ParamValue> == static_cast<std::size_t>(Type::weights) + 1);

}  // namespace

void write_value(ByteWriter& out, const ParamValue& value) {
  out.number(static_cast<Type>(value.index()));
  if (const auto* flag = std::get_if<bool>(&value)) out.number<std::uint8_t>(*flag ? 1 : 0);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) out.number(*whole);
  if (const auto* real = std::get_if<double>(&value)) out.number(*real);
  if (const auto* text = std::get_if<std::string>(&value)) out.text(*text);
  if (const auto* weights = std::get_if<LabelWeights>(&value)) {
    out.number(weights->size());
    for (const auto& [label, weight] : *weights) {
      out.text(label);
      out.number(weight);
    }
  }
}

ParamValue read_value(ByteReader& in) {
  const Type type = in.choice(Type::weights);
  if (type == Type::none) return {};
  if (type == Type::flag) return in.flag();
  if (type == Type::whole) return in.number<std::int64_t>();
  if (type == Type::real) return in.number<double>();
  if (type == Type::text) return in.text();
  LabelWeights weights;
  for (std::size_t left = in.count(1); left > 0; --left) {
    std::string label = in.text();
    weights.emplace(std::move(label), in.number<double>());
  }
  return weights;
}

void write_params(ByteWriter& out, const Params& params) {
  out.text(model_name(params));
  const std::vector<ParamInfo> lines = describe_params(params);
  out.number(lines.size());
  for (const ParamInfo& line : lines) {
    out.text(line.name);
    write_value(out, line.value);
  }
}

Params read_params(ByteReader& in, std::string_view file) {
  try {
    Params params = default_params(in.text());
    for (std::size_t left = in.count(1); left > 0; --left) {
      const std::string name = in.text();
      set_param(params, name, read_value(in));
    }
    return params;
  } catch (const ParameterError& error) {
    fail("{} needs a newer Hingewood, or is damaged: {}", file, error.what());
  }
}

}  // namespace hingewood::model
