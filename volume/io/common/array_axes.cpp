#include "volume/io/common/array_axes.hpp"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "volume/io/common/text_header.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

/// The product of the lengths of the axes with this role, which saturates far past any limit.
std::int64_t countAlong(const ArrayAxes& axes, AxisRole role) {
  double count = 1;
  for (const ArrayAxis& axis : axes) {
    if (axis.role == role)
      count = std::min(count * static_cast<double>(std::max<std::int64_t>(axis.length, 0)), 1e18);
  }
  return static_cast<std::int64_t>(count);
}

void markAmong(VolumeHeader& header, int time, int times, int channel, int channels) {
  std::string& description = header.info.description;
  if (times > 1) description += fmt::format(" ({} {})", channels > 1 ? "time" : "volume", time + 1);
  if (channels > 1) description += fmt::format(" (channel {})", channel + 1);
  description = std::string(trim(description));
  if (channels == 1 && header.identity.empty()) return;
  // The time points of one channel differ only in the last word of their identity.
  const std::string array = header.files.front().string() + header.identity;
  header.identity = fmt::format("{}:{} {}", array, channel, time);
  if (channels > 1) header.channelGroup = fmt::format("{} {}", array, time);
}

}  // namespace

ArrayAxes axesOfBareArray(const std::vector<std::int64_t>& shape, VolumeHeader& header) {
  constexpr std::int64_t kMostChannels = 4;
  if (shape.size() < 2)
    throw NotAVolume(header.files.front(), "it holds a list of numbers, and not an image");
  ArrayAxes axes;
  auto spare = std::ssize(shape) - 3;
  int spatial = 0;
  for (const std::int64_t length : std::views::reverse(shape)) {
    const bool isChannel = spare > 0 && (length == 1 || (axes.empty() && length <= kMostChannels));
    spare -= isChannel ? 1 : 0;
    axes.push_back(
        {isChannel ? AxisRole::Channel : static_cast<AxisRole>(std::min(spatial++, 3)), length});
  }
  if (countAlong(axes, AxisRole::Time) > 1 || countAlong(axes, AxisRole::Channel) > 1) {
    std::vector<std::string_view> names;
    constexpr std::array kNames{"i", "j", "k", "volume", "channel"};
    for (const ArrayAxis& axis : axes)
      names.insert(names.begin(), kNames.at(static_cast<std::size_t>(axis.role)));
    header.info.notices.push_back(
        fmt::format("The array of shape ({}) names no axes, and was read as [{}].",
                    fmt::join(shape, ", "), fmt::join(names, ", ")));
  }
  return axes;
}

Int3 checkedSize(const ArrayAxes& axes, const Path& file) {
  using enum AxisRole;
  const Int3 size =
      checkedSize(countAlong(axes, X), countAlong(axes, Y), countAlong(axes, Z), file);
  const double volumes =
      static_cast<double>(countAlong(axes, Time)) * static_cast<double>(countAlong(axes, Channel));
  if (volumes < 1 || volumes > kMaxSide || volumes * size.z > limits::kSlices) {
    throw FileError(file, fmt::format("it holds {:g} volumes of {} slices; the limits are 1 to {} "
                                      "volumes, and {} slices in all",
                                      volumes, size.z, kMaxSide, limits::kSlices));
  }
  return size;
}

std::int64_t offsetIn(const std::vector<std::int64_t>& lengths,
                      const std::vector<std::int64_t>& corner) {
  std::int64_t offset = 0;
  for (std::size_t i = lengths.size(); i-- > 0;) offset = offset * lengths[i] + corner[i];
  return offset;
}

std::vector<std::int64_t> lengthsOf(const ArrayAxes& axes) {
  std::vector<std::int64_t> lengths(axes.size());
  std::ranges::transform(axes, lengths.begin(), &ArrayAxis::length);
  return lengths;
}

Strides spatialStrides(const ArrayAxes& axes, const std::vector<std::int64_t>& lengths) {
  Strides strides{};
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < axes.size(); stride *= lengths[i++]) {
    if (isSpatial(axes[i])) strides.at(static_cast<std::size_t>(axes[i].role)) = stride;
  }
  return strides;
}

std::vector<ArrayVolume> volumesOfArray(const VolumeHeader& shared, const ArrayAxes& axes,
                                        const VolumeDescriber& describe) {
  checkedSize(axes, shared.files.front());
  const auto times = static_cast<int>(countAlong(axes, AxisRole::Time));
  const auto channels = static_cast<int>(countAlong(axes, AxisRole::Channel));
  std::vector<ArrayVolume> volumes;
  for (int number = 0; number < times * channels; ++number) {
    auto& [header, corner] = volumes.emplace_back(ArrayVolume{shared, {}});
    std::int64_t time = number / channels;
    std::int64_t channel = number % channels;
    for (const ArrayAxis& axis : axes) {
      std::int64_t& rest = axis.role == AxisRole::Time ? time : channel;
      corner.push_back(isSpatial(axis) ? 0 : std::exchange(rest, rest / axis.length) % axis.length);
    }
    markAmong(header, number / channels, times, number % channels, channels);
    if (describe) describe(header, number / channels, number % channels);
  }
  return volumes;
}

}  // namespace vxs
