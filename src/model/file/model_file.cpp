// The layout is described in docs/model-file.md.

#include <zlib.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "hingewood/model.hpp"
#include "hingewood/output_file.hpp"
#include "io/input_file.hpp"
#include "model/file/sections.hpp"
#include "model/learner.hpp"
#include "model/libsvm/libsvm_model.hpp"
#include "model/parts.hpp"
#include "model/traits.hpp"

namespace hingewood {
namespace {

using namespace model;

using Parts = Model::Parts;

// As in PNG, the high bit and the line endings expose a transfer that took the file for text.
constexpr std::string_view magic = "\x89HWM\r\n\x1a\n";

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void write_target(ByteWriter& out, const Model& model) {
  const Parts& parts = model.parts();
  out.number(parts.task);
  out.number(model.training_rows());
  out.number(parts.label_kind);
  out.texts(parts.labels);
  out.array<double>(parts.class_weights);
}

void write_targets(ByteWriter& out, std::span<const TargetInfo> targets) {
  out.number(targets.size());
  for (const TargetInfo& target : targets) {
    out.text(target.name);
    write_notation(out, target.notation);
    out.number(target.label_kind);
    out.number(static_cast<std::uint32_t>(target.classes));
  }
}

void read_targets(ByteReader& in, Parts& parts) {
  parts.targets.resize(in.count(2 * sizeof(std::size_t)));
  std::unordered_set<std::string_view> names;
  for (TargetInfo& target : parts.targets) {
    target = {in.text(), read_notation(in), in.choice(LabelKind::text), in.number<std::uint32_t>()};
    in.require(names.insert(target.name).second, "two targets have one name");
  }
  in.require(
      parts.targets.size() > 1 && traits_of(parts.params, Task::regress).takes_several_targets,
      "the number of targets is wrong");
}

/// Whether each target has its own run of labels, and those differ.
bool are_distinct(const Parts& parts) {
  std::span<const std::string> rest = parts.labels;
  const auto take = [&](std::size_t count) {
    if (count > rest.size()) return false;
    const auto own = std::exchange(rest, rest.subspan(count)).first(count);
    return std::unordered_set<std::string_view>(own.begin(), own.end()).size() == count;
  };
  const auto suits = [&](const TargetInfo& target) {
    return (target.classes > 0) == (parts.task == Task::classify) && take(target.classes);
  };
  return parts.targets.empty() ? take(rest.size())
                               : std::ranges::all_of(parts.targets, suits) && rest.empty();
}

void read_target(ByteReader& in, Parts& parts) {
  parts.task = in.choice(Task::outliers);
  in.require(parts.task != Task::automatic, "the task is unknown");
  if (const auto rows = in.number<std::size_t>(); rows > 0) parts.training = {rows, rows};
  parts.label_kind = in.choice(LabelKind::text);
  parts.labels = in.texts();
  parts.class_weights = in.finite_array();
  const std::size_t count = parts.labels.size();
  const bool classifies = parts.task == Task::classify;
  in.require((classifies ? count >= traits_of(parts.params, parts.task).fewest_classes
                         : count == (parts.task == Task::outliers ? 2 : 0)) &&
                 are_distinct(parts) &&
                 parts.class_weights.size() == (classifies && parts.training ? count : 0),
             "the number of classes is wrong");
}

void require_magic(std::string_view start, std::string_view file) {
  if (!start.starts_with(magic)) {
    fail("{} is not a Hingewood model, or is damaged; give a file that training or svm-train wrote",
         file);
  }
}

/// What lies between the version and the checksum.
ByteReader open_sections(std::string_view bytes, std::string_view file) {
  require_magic(bytes, file);
  ByteReader whole(bytes.substr(magic.size()), file);
  const auto version = whole.number<std::uint32_t>();
  const std::size_t checked = bytes.size() - sizeof(std::uint32_t);
  const std::string_view sections = whole.raw(checked - magic.size() - sizeof version);
  whole.require(whole.number<std::uint32_t>() == checksum(bytes.substr(0, checked)),
                "its checksum does not match, so it is cut short or changed");
  whole.require(version > 0, "its format is 0");
  if (version > format_version) {
    fail("{} has model format {}, and this Hingewood reads up to format {}; upgrade Hingewood",
         file, version, format_version);
  }
  return {sections, file, version};
}

void read_decision_sections(ByteReader& in, const std::shared_ptr<Parts>& parts) {
  const bool has_probabilities = Model(parts).has_probabilities();
  const std::size_t classes =
      parts->task == Task::classify && parts->targets.empty() ? parts->labels.size() : 0;
  if (in.is_at("RULE")) {
    in.require(classes == 2, "only one of two classes can be positive");
    in.section("RULE", [&](ByteReader& part) { parts->rule = read_rule(part, has_probabilities); });
  }
  if (in.is_at("COST")) {
    std::vector<double>& costs = parts->rule.costs;
    in.section("COST", [&](ByteReader& part) { costs = part.finite_array(); });
    in.require(classes > 0 && costs.size() == classes && std::ranges::min(costs) > 0 &&
                   (classes == 2 ? parts->rule.threshold.has_value() : has_probabilities),
               "the costs do not suit the model");
  }
  if (in.is_at("CONF")) {
    in.require(parts->task != Task::outliers && parts->targets.empty(),
               "the model cannot be conformal");
    in.section("CONF", [&](ByteReader& part) { parts->conformal = read_conformal(part); });
  }
}

Model parse(std::string_view bytes, std::string_view file) {
  ByteReader in = open_sections(bytes, file);
  auto parts = std::make_shared<Parts>();
  in.section("PARM", [&](ByteReader& part) { parts->params = read_params(part, file); });
  in.section("SCHM", [&](ByteReader& part) { parts->schema = read_schema(part); });
  read_idf(in, parts->schema);
  parts->preparation = read_preparation(in, parts->schema.width);
  if (in.is_at("TGTS")) in.section("TGTS", [&](ByteReader& part) { read_targets(part, *parts); });
  in.section("TRGT", [&](ByteReader& part) { read_target(part, *parts); });
  if (in.is_at("LOGT")) {
    in.require(parts->task == Task::regress && parts->targets.empty(),
               "the target has no logarithm");
    in.section("LOGT", [&](ByteReader&) { parts->has_log_target = true; });
  }
  const std::size_t rows = parts->training ? parts->training->rows : 0;
  TrainingRecord* record = parts->training ? &*parts->training : nullptr;
  if (record != nullptr && in.is_at("IDLE")) {
    in.section("IDLE", [&](ByteReader& part) {
      const auto unused = part.number<std::size_t>();
      part.require(unused < rows, "no training row had weight");
      record->used_rows = rows - unused;
    });
  }
  const ModelShape shape = {
      parts->task,          rows,           data::encoded_width(parts->schema),
      parts->labels.size(), &parts->schema, parts->targets};
  parts->fitted =
      std::visit([&](const auto& chosen) { return read_fitted(chosen, in, shape); }, parts->params);
  read_decision_sections(in, parts);
  if (in.is_at("WGHT"))
    in.section("WGHT", [&](ByteReader& part) { parts->weight_column = part.text(); });
  if (in.is_at("TUNE")) {
    in.section("TUNE", [&](ByteReader& part) {
      parts->tuning = std::make_shared<const Tuning>(read_tuning(part, parts->params, parts->task));
    });
  }
  if (in.is_at("LIKE"))
    in.section("LIKE", [&](ByteReader& part) { parts->recipe = read_recipe(part); });
  if (in.is_at("MARG")) {
    in.section("MARG", [&](ByteReader& part) {
      parts->marginals =
          std::make_shared<const data::Marginals>(read_marginals(part, parts->schema));
    });
  }
  if (record != nullptr && in.is_at("DGST"))
    in.section("DGST", [&](ByteReader& part) { record->digest = part.number<std::uint64_t>(); });
  // Format 1 ends with hashes of training rows. They are dropped, as they confirm a guess at one.
  if (constexpr std::string_view hashes = "SEEN"; in.version() == 1 && in.is_at(hashes))
    in.section(hashes, [](ByteReader& part) { part.array<std::uint64_t>(); });
  in.require_end();
  return Model(std::move(parts));
}

}  // namespace

std::string Model::to_bytes() const {
  ByteWriter out;
  out.raw(magic);
  out.number(format_version);
  out.section("PARM", [&] { write_params(out, parts_->params); });
  out.section("SCHM", [&] { write_schema(out, parts_->schema); });
  write_idf(out, parts_->schema);
  write_preparation(out, parts_->preparation);
  if (!targets().empty()) out.section("TGTS", [&] { write_targets(out, targets()); });
  out.section("TRGT", [&] { write_target(out, *this); });
  if (has_log_target()) out.section("LOGT", [] {});
  if (const std::size_t unused = training_rows() - used_rows(); unused > 0)
    out.section("IDLE", [&] { out.number(unused); });
  visit_kind(*this, [&](const auto& kind) { kind.write(out); });
  if (parts_->rule.positive) out.section("RULE", [&] { write_rule(out, parts_->rule); });
  if (!costs().empty()) out.section("COST", [&] { out.array(costs()); });
  if (most_coverage() > 0) out.section("CONF", [&] { write_conformal(out, parts_->conformal); });
  if (!parts_->weight_column.empty()) out.section("WGHT", [&] { out.text(parts_->weight_column); });
  if (parts_->tuning) out.section("TUNE", [&] { write_tuning(out, *parts_->tuning); });
  if (parts_->recipe != Recipe()) out.section("LIKE", [&] { write_recipe(out, parts_->recipe); });
  if (parts_->marginals) out.section("MARG", [&] { write_marginals(out, *parts_->marginals); });
  if (const auto digest = training().value_or(TrainingRecord()).digest)
    out.section("DGST", [&] { out.number(*digest); });
  out.number(checksum(out.bytes()));
  return std::move(out).finish();
}

Model Model::from_bytes(std::string_view bytes) {
  constexpr std::string_view name = "the model data";
  return bytes.starts_with(libsvm_model_start) ? read_libsvm_model(bytes, name, {})
                                               : parse(bytes, name);
}

void Model::save(const std::filesystem::path& path, const Context& context) const {
  OutputFile file(path, context);
  file.write(to_bytes());
  file.commit();
}

Model Model::load(const std::filesystem::path& path, const Context& context) {
  io::InputFile file(path, context);
  if (file.peek(libsvm_model_start.size()) == libsvm_model_start) {
    return read_libsvm_model(file.read_rest(), file.name(), context);
  }
  require_magic(file.peek(magic.size()), file.name());
  return parse(file.read_rest(), file.name());
}

}  // namespace hingewood
