#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

/// The table of file formats, in the order in which files are tried.
const std::vector<Format>& formats();

/// The names of all formats, as a list for messages and help.
std::string formatNames();

/// The formats that can hold intensities or labels, whichever `role` names.
std::vector<OutputFormat> outputFormats(Role role);
/// The format that the end of `path` asks for, if any.
std::optional<OutputFormat> findOutputFormat(const Path& path, Role role);
/// Like `findOutputFormat`, but throws a `UsageError` that lists the known formats.
OutputFormat outputFormatOf(const Path& path, Role role);

/// The ending that asks for an RT structure set, as a plain `.dcm` asks for a SEG.
inline constexpr std::string_view kStructureSetSuffix = ".rtstruct.dcm";

bool hasAnySuffix(const Path& path, std::span<const std::string_view> suffixes);

/// The file's name without the ending of a scan format. Other endings stay, as the name of a DICOM
/// file is often a UID full of dots.
std::string scanStemOf(const Path& path);

}  // namespace vxs
