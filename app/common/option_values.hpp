#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <string_view>

#include "gl/scene/appearance.hpp"
#include "volume/document/markup.hpp"
#include "volume/io/open.hpp"

// Parsers for the values of command-line options. Each throws a `UsageError` that says what it
// expected.
namespace vxs::app {

Int3 parseVolumeSize(std::string_view text);
glm::ivec2 parsePictureSize(std::string_view text);
glm::dvec3 parseSpacing(std::string_view text);
glm::dmat3 parseOrientation(std::string_view text);
int parseRounds(std::string_view text);
/// Parses a fraction, written as `0.25` or `25%`.
double parseShare(std::string_view text);
ValueRange parseWindow(std::string_view text);
double parseValue(std::string_view text);
std::function<double(std::string_view)> numberFrom(double least, double most);
std::function<int(std::string_view)> countUpTo(int most);
glm::dvec2 parseAngles(std::string_view text);
glm::dvec3 parseIndex(std::string_view text);
/// Parses a box from its first and last voxels, inclusive, such as `0,0,20:255,127,90`.
Box parseCorners(std::string_view text);
/// Parses a side of the patient or a vector in LPS, and returns a unit vector.
glm::dvec3 parseDirection(std::string_view text);
std::vector<std::pair<std::string, double>> parseLabelOpacities(std::string_view text);
/// Parses `LABEL=PRESET`.
std::pair<std::string, std::string> parseLabelPreset(std::string_view text);
/// Parses voxels with colons between them. For a text, its words follow the one voxel.
Markup parseMarkup(Markup::Kind kind, std::string_view text);
std::uint64_t parseByteCount(std::string_view text);
/// Parses `512M` or `1.5G` in powers of 1024, as Slurm does, and `512MB` in powers of 1000.
std::uint64_t parseMemorySize(std::string_view text);
VolumeChoice parseVolumeChoice(std::string_view text);

}  // namespace vxs::app
