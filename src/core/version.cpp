#include "hingewood/version.hpp"

namespace hingewood {

std::string_view version() { return HINGEWOOD_VERSION; }

}  // namespace hingewood
