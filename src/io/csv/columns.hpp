#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/cells/column_reading.hpp"
#include "hingewood/reading.hpp"
#include "io/csv/cells.hpp"

namespace hingewood::io {

/// Turns the cells of one batch after another into columns of the right kind.
class CsvColumns {
 public:
  /// `options` and `context` must outlive it.
  CsvColumns(std::vector<std::string> names, std::string file, const ReadOptions& options,
             const Context& context);

  /// Fills in the lines, the copies and the skipped lines of `source`. It uses the caller's
  /// threads.
  std::vector<Column> read(const std::vector<CsvPiece>& pieces, const CsvLayout& layout,
                           Source& source);

  /// Whether any text so far was not UTF-8.
  [[nodiscard]] bool recoded() const { return recoded_; }

 private:
  enum class Role : std::uint8_t {
    guessed,
    numeric,
    categorical,
    unused,  ///< By the model: plain numbers, or else text that is not looked into.
  };

  struct Plan {
    std::string name;
    Role role = Role::guessed;
    std::optional<Notation> trained = std::nullopt;
    bool is_copied = false;
    bool is_target = false;
    bool coerces = false;  ///< By the user's choice, or after a warning.
  };

  struct Draft;

  void plan_trained(const Schema& schema);
  Plan* find(const std::string& name);
  Plan& require(const std::string& name);
  void check_categories(const Column& text) const;
  std::vector<Draft> draft(CsvCells& cells, const data::Place& place);
  Column finish(Plan& plan, Draft& draft, const data::Place& place);

  std::string file_;
  const ReadOptions* options_;
  const Context* context_;
  std::vector<std::string> names_;
  std::vector<Plan> plans_;
  std::vector<std::string> missing_;
  data::CellEvidence evidence_;
  bool recoded_ = false;
  bool warned_of_lines_ = false;
  bool is_first_batch_ = true;
};

}  // namespace hingewood::io
