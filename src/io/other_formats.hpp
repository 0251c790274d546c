#pragma once

#include <string>
#include <string_view>

/// Files that are given as data, but are not read here.
namespace hingewood::io {

/// Throws, with the remedy, if a file that starts so is of a known other format.
void refuse_other_formats(std::string_view start, const std::string& file);

/// Throws if `entry` names a part of a workbook, which is a zip archive.
void refuse_workbook(std::string_view entry, const std::string& file);

}  // namespace hingewood::io
