#pragma once

#include <string>
#include <utility>
#include <vector>

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

// Notes are key-value metadata that file formats have no field for. They let an export reopen as
// the scan that it was: a CT in HU, or a volume whose geometry was never known.
namespace vxs {

using Note = std::pair<std::string, std::string>;

inline constexpr std::array<std::string_view, 4> kNoteKeys{"orientation", "spacing", "modality",
                                                           "unit"};
/// The prefix of note keys in formats that already have fields of the same names.
inline constexpr std::string_view kNotePrefix = "voxelsmith_";

std::vector<Note> notesFor(const OutputHeader& header);

/// Applies one note to a header whose geometry is already set. Unknown keys are ignored.
void applyNote(std::string_view key, std::string_view value, VolumeHeader& header);

/// All notes as one line, for a format with a single field of free text.
std::string joinedNotes(const OutputHeader& header);
bool areJoinedNotes(std::string_view text);
void applyJoinedNotes(std::string_view text, VolumeHeader& header);

}  // namespace vxs
