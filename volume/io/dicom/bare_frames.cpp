#include "volume/io/dicom/bare_frames.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "volume/io/dicom/attributes.hpp"

namespace vxs::dicom {
namespace {

/// An attribute with a number for each frame; empty if it is absent.
std::vector<double> perFrame(DcmItem& data, const DcmTagKey& tag, std::size_t count) {
  std::vector<double> values = allNumbers(data, tag);
  if (!values.empty() && values.size() != count)
    throw Error(
        fmt::format("its {} has {} values for {} frames", nameOf(tag), values.size(), count));
  return values;
}

/// Whether the Frame Increment Pointer says that the frames differ in `tag`.
bool incrementsBy(DcmItem& data, const DcmTagKey& tag) {
  return text(data, DCM_FrameIncrementPointer).find(lowerCase(tag.toString())) != std::string::npos;
}

/// Nuclear medicine calls only its reconstructions slices. Its other frames are projections.
bool areProjections(DcmItem& data) {
  const std::string type = text(data, DCM_ImageType);
  const std::vector<std::string_view> terms = split(type, "\\");
  return text(data, DCM_Modality) == "NM" && terms.size() > 2 &&
         isAmong(terms[2], "STATIC,DYNAMIC,GATED,WHOLE BODY,TOMO,GATED TOMO");
}

/// The distance of each frame from the stated position along the normal; empty if unknown.
std::vector<double> offsetsOfFrames(DcmItem& data, const Image& first, std::size_t count,
                                    bool isCine) {
  std::vector<double> offsets = perFrame(data, DCM_GridFrameOffsetVector, count);
  // A dose may give z itself in place of offsets, if its slices are axial.
  const bool isAbsolute =
      !offsets.empty() && offsets[0] != 0 && std::abs(offsets[0] - first.position.z) < 0.01;
  const double start = isAbsolute ? offsets[0] : 0;
  const double sign = isAbsolute && glm::cross(first.across, first.down).z < 0 ? -1 : 1;
  for (double& offset : offsets) offset = (offset - start) * sign;
  if (!offsets.empty() || areProjections(data)) return offsets;

  const std::vector<double> locations = perFrame(data, DCM_SliceLocationVector, count);
  for (const double location : locations) offsets.push_back(location - locations[0]);
  // Programs that save a volume as a secondary capture must give a frame time, so a spacing wins.
  double distance = number(data, DCM_SpacingBetweenSlices, 0);
  if (distance == 0 && !isCine) distance = first.thickness.value_or(0);
  if (!offsets.empty() || distance == 0) return offsets;
  const std::vector<double> slices = perFrame(data, DCM_SliceVector, count);
  for (std::size_t i = 0; i < count; ++i)
    offsets.push_back(distance * (slices.empty() ? static_cast<double>(i) : slices[i] - 1));
  return offsets;
}

/// Tells apart the volumes of a reconstruction by energy window, heartbeat and cardiac phase.
void separateByVectors(DcmItem& data, std::vector<Image>& frames) {
  for (const auto& [tag, part] :
       {std::pair{DCM_EnergyWindowVector, 1}, {DCM_RRIntervalVector, 2}, {DCM_TimeSlotVector, 3}}) {
    const std::vector<double> values = perFrame(data, tag, frames.size());
    for (std::size_t i = 0; i < values.size(); ++i) frames[i].repetition.at(part) = values[i];
  }
}

void makeTimePoints(DcmItem& data, std::vector<Image>& frames) {
  const std::vector<double> intervals = perFrame(data, DCM_FrameTimeVector, frames.size());
  const double interval = number(data, DCM_FrameTime, 0);
  double milliseconds = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    milliseconds += !intervals.empty() ? intervals[i] : (i > 0 ? interval : 0);
    frames[i].repetition[3] = static_cast<double>(i);
    frames[i].clocks = {milliseconds / 1000};
  }
}

}  // namespace

void placeBareFrames(DcmItem& data, std::vector<Image>& frames) {
  const Image first = frames.front();
  const bool isCine = incrementsBy(data, DCM_FrameTime) || incrementsBy(data, DCM_FrameTimeVector);
  const std::vector<double> offsets = offsetsOfFrames(data, first, frames.size(), isCine);
  if (offsets.empty() && isCine && first.placed) return makeTimePoints(data, frames);
  if (!offsets.empty()) separateByVectors(data, frames);
  const bool areSlices = !isCine && !areProjections(data);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    Image& frame = frames[i];
    if (!first.placed || offsets.empty()) unplace(frame);
    frame.located = !offsets.empty();
    frame.standsAlone = !frame.placed;
    frame.sliceLocation.reset();
    if (frame.located) {
      frame.position += glm::normalize(glm::cross(frame.across, frame.down)) * offsets[i];
      continue;
    }

    frame.thickness = frame.statedDistance = std::nullopt;
    if (!areSlices)
      frame.info.notices.emplace_back(
          "Its frames are views or moments, and not slices. They were stacked along k, which is no "
          "length.");
  }
}

}  // namespace vxs::dicom
