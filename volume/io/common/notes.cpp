#include "volume/io/common/notes.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"

namespace vxs {
namespace {

constexpr std::string_view kSignature = "Voxelsmith";

}  // namespace

std::vector<Note> notesFor(const OutputHeader& header) {
  std::vector<Note> notes;
  if (!header.grid.oriented) notes.emplace_back("orientation", "unknown");
  if (!header.grid.spacingKnown) notes.emplace_back("spacing", "unknown");
  if (!header.info.modality.empty()) notes.emplace_back("modality", header.info.modality);
  if (!header.info.unit.empty()) notes.emplace_back("unit", header.info.unit);
  return notes;
}

void applyNote(std::string_view key, std::string_view value, VolumeHeader& header) {
  if (key == "orientation" && value == "unknown") header.grid.oriented = false;
  if (key == "spacing" && value == "unknown") header.grid.spacingKnown = false;
  if (key == "modality") header.info.modality = printable(value);
  if (key == "unit") header.info.unit = printable(value);
}

std::string joinedNotes(const OutputHeader& header) {
  std::string line(kSignature);
  for (const auto& [key, value] : notesFor(header)) {
    if (value.find_first_of(";=") == std::string::npos) line += fmt::format(";{}={}", key, value);
  }
  return line;
}

bool areJoinedNotes(std::string_view text) { return split(text, ";").front() == kSignature; }

void applyJoinedNotes(std::string_view text, VolumeHeader& header) {
  for (const std::string_view note : split(text, ";")) {
    if (const auto parts = split(note, "="); parts.size() == 2)
      applyNote(parts[0], parts[1], header);
  }
}

}  // namespace vxs
