#pragma once

#include "arguments.hpp"
#include "console.hpp"
#include "hingewood/detail/render.hpp"

namespace hingewood::cli {

/// Carries out the command. Throws as the library does.
void run(const Arguments& arguments);

std::string rendered(const auto& result, const Arguments& arguments) {
  return arguments.json ? render::as_json(result) : render::as_text(result);
}

/// `flags` holds what the command line says about reading the data.
void run_explain(const Arguments& arguments, const ReadOptions& flags, Console& console);
void run_report(const Arguments& arguments, const ReadOptions& flags, Console& console);

}  // namespace hingewood::cli
