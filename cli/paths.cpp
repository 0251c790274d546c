#include "paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace hingewood::cli {

void check_paths(const Arguments& arguments) {
  const std::vector inputs = {arguments.data, arguments.labels, arguments.model_file};
  if (std::ranges::count(inputs, "-") + (arguments.warm_start == "-" ? 1 : 0) > 1) {
    throw ParameterError(
        "standard input (-) can be read only once; give the other input as a file");
  }
  const std::string& page = arguments.reporting.page;
  if (!page.empty() &&
      std::filesystem::absolute(page).lexically_normal() ==
          (std::filesystem::current_path() / arguments.output).lexically_normal()) {
    throw ParameterError("-o and --report name the same file; choose another for one of them");
  }
  for (const auto& [flag, output] : {std::pair("-o", arguments.output), {"--report", page}}) {
    if (output.empty()) continue;
    for (const std::string& input : inputs) {
      std::error_code absent;
      if (std::filesystem::is_regular_file(input, absent) &&
          std::filesystem::equivalent(input, output, absent)) {
        throw ParameterError(
            fmt::format("{} {} would overwrite an input; choose another name", flag, output));
      }
    }
    OutputFile::check(output);
  }
}

}  // namespace hingewood::cli
