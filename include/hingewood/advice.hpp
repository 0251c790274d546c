#pragma once

#include <string_view>

namespace hingewood {

/// The warning of an exact kernel fit that is heading for many minutes. It is of use only while the
/// fit runs, so a front end that gathers warnings should pass this one on at once.
inline constexpr std::string_view long_fit_advice =
    "this exact kernel fit may take many minutes; n_landmarks=1000 (--n-landmarks 1000) fits an "
    "approximate model, in a time that grows only in step with the rows";

}  // namespace hingewood
