#include "model/blend/blend_model.hpp"

#include <algorithm>
#include <utility>

#include "core/order_statistics.hpp"
#include "data/schema.hpp"
#include "model/file/sections.hpp"
#include "model/parts.hpp"

namespace hingewood::model {

Predictions weighted_mean(std::span<const double> weights, std::span<const Predictions> parts) {
  Predictions mean;
  for (const auto list : {&Predictions::values, &Predictions::probabilities}) {
    std::vector<double>& sums = mean.*list;
    sums.resize((parts.front().*list).size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      for (std::size_t cell = 0; cell < sums.size(); ++cell)
        sums[cell] += weights[part] * (parts[part].*list)[cell];
    }
  }
  mean.classes.resize(parts.front().classes.size());
  for (std::size_t row = 0; row < mean.classes.size(); ++row) {
    const std::size_t classes = mean.probabilities.size() / mean.classes.size();
    mean.classes[row] =
        argmax<std::int32_t>(std::span(mean.probabilities).subspan(row * classes, classes));
  }
  for (double& chance : mean.probabilities) chance = std::min(chance, 1.0);
  return mean;
}

BlendModel::BlendModel(std::vector<double> weights, std::vector<Member> members,
                       std::size_t classes, const Schema& schema)
    : weights_(std::move(weights)),
      members_(std::move(members)),
      classes_(classes),
      // A member holds the prepared rows too. Wider ones are sparse.
      values_per_row_(std::min<std::size_t>(data::encoded_width(schema), 4096)) {
  for (const Member& member : members_) {
    values_per_row_ += classes + std::visit([](const auto& kind) { return kind.values_per_row(); },
                                            *member.fitted);
  }
}

std::size_t BlendModel::operations_per_row() const {
  std::size_t sum = 0;
  for (const Member& member : members_)
    sum += std::visit([](const auto& kind) { return kind.operations_per_row(); }, *member.fitted);
  return sum;
}

void BlendModel::predict(const Batch& batch, Decisions /*wanted*/, const Outputs& out,
                         const Context& context) const {
  std::vector<Predictions> parts(members_.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    Batch own = batch;
    own.preparation = &members_[index].preparation;
    Predictions& part = parts[index];
    part.classes.resize(out.classes.size());
    part.values.resize(out.values.size());
    part.probabilities.resize(out.classes.size() * classes_);
    std::visit(
        [&]<class Kind>(const Kind& kind) {
          if (batch.has_missing && !Kind::takes_raw_columns && own.preparation->fills.empty())
            data::check_cells(*batch.input, false, context);
          kind.predict(own, Decisions::none, {part.classes, part.values, {}, part.probabilities},
                       context);
        },
        *members_[index].fitted);
  }
  const Predictions mean = weighted_mean(weights_, parts);
  std::ranges::copy(mean.classes, out.classes.begin());
  std::ranges::copy(mean.values, out.values.begin());
  if (!out.probabilities.empty()) std::ranges::copy(mean.probabilities, out.probabilities.begin());
}

void BlendModel::write(ByteWriter& out) const {
  for (const Member& member : members_) {
    out.section("MEMB", [&] {
      out.section("PARM", [&] { write_params(out, member.params); });
      write_preparation(out, member.preparation);
      std::visit([&](const auto& kind) { kind.write(out); }, *member.fitted);
    });
  }
}

std::vector<std::pair<double, Model>> averaged_members(const Model& blend) {
  auto parts = std::make_shared<Model::Parts>(blend.parts());
  parts->has_log_target = false;
  return Model(std::move(parts)).members();
}

}  // namespace hingewood::model

namespace hingewood {

std::vector<std::pair<double, Model>> Model::members() const {
  std::vector<std::pair<double, Model>> found;
  const auto* blend = std::get_if<model::BlendModel>(parts_->fitted.get());
  for (std::size_t index = 0; blend != nullptr && index < blend->members().size(); ++index) {
    auto own = std::make_shared<Parts>(*parts_);
    const model::BlendModel::Member& member = blend->members()[index];
    own->params = member.params;
    own->preparation = member.preparation;
    own->fitted = member.fitted;
    own->rule = {.positive = own->rule.positive};
    own->tuning = nullptr;
    own->conformal = {};
    found.emplace_back(blend->weights()[index], Model(std::move(own)));
  }
  return found;
}

}  // namespace hingewood
