#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace hingewood::render {

using Json = nlohmann::ordered_json;

/// In ASCII, so that no control character reaches a terminal. A label may not even be UTF-8.
inline std::string dump(const Json& object) {
  return object.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace hingewood::render
