#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace hingewood {

/// `rank` is for a kernel that is not linear.
enum class Scaling : std::uint8_t { automatic, standard, range, none, rank };

/// A number that training settles unless it is given. It is assigned and read like a double, and
/// reads as `usual` until then.
class AutoNumber {
 public:
  AutoNumber(double given) : value_(given) {}

  static AutoNumber automatic(double usual) {
    AutoNumber number = usual;
    number.is_given_ = false;
    return number;
  }

  operator double() const { return value_; }
  [[nodiscard]] bool is_given() const { return is_given_; }

 private:
  double value_;
  bool is_given_ = true;
};

/// Weights by class label. A class that is not listed weighs 1.
using LabelWeights = std::map<std::string, double>;

struct ClassWeight {
  /// Gives every class the same total weight. It excludes `by_label`.
  bool balanced = false;
  LabelWeights by_label = {};
};

/// A parameter's value as front ends and files hold it. The first alternative is Python's `None`.
using ParamValue =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, LabelWeights>;

/// One line of the parameter reference.
struct ParamInfo {
  std::string name;
  std::string help;
  std::string allowed;  ///< In words, such as "a number above 0".
  ParamValue value;
  bool is_default = false;  ///< Also for the usual number of an `AutoNumber`, such as a C of 1.
};

/// A parameter that would have no effect.
struct UnusedParam {
  std::string name;
  std::string setting;  ///< What it does not apply to, such as "the rbf kernel".
};

}  // namespace hingewood
