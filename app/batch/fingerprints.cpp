#include "app/batch/fingerprints.hpp"

#include <fmt/format.h>

#include <set>

#include "volume/core/text.hpp"
#include "volume/document/workspace.hpp"
#include "volume/io/common/folder.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/zip/zip.hpp"

namespace vxs::app::batch {
namespace {

namespace fs = std::filesystem;

/// Returns `describe(path)` for a file; for a folder, combines each file's name and description.
template <typename Describe>
std::string describeTree(const Path& path, const Progress& progress, const Describe& describe) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return describe(path);
  const FolderListing listing = listFolder(path, Depth::WithZarrChunks, progress);
  std::string text;
  for (const Path& file : listing.files)
    text += digestOf(file.lexically_relative(path).string() + ' ' + describe(file));
  for (const FileError& unreadable : listing.unreadableFolders) text += unreadable.what();
  return text;
}

/// Returns the files that are read with `file`: a header's data, or the other slices of a series. A
/// workspace has none, as it accepts only the exact source that it was saved with.
std::set<Path> companionsOf(const Path& file, const InputOptions& options, Progress& progress) {
  std::set<Path> files;
  try {
    if (isWorkspaceName(file) || hasZipSignature(InputFile(file).head(4))) return {};
    for (const auto& volume : findVolumes(file, options, progress))
      files.insert(volume->header().files.begin(), volume->header().files.end());
  } catch (const FileError&) {
    return {};  // the path is a folder, or processing it will report the error
  }
  return files;
}

std::string describeInput(const Path& path, const InputOptions& options, Progress& progress) {
  const auto strictly = [](const Path& file) { return describeFile(file, true); };
  std::string text = describeTree(path, progress, strictly);
  for (const Path& file : companionsOf(path, options, progress))
    text += file.filename().string() + describeTree(file, progress, strictly);
  return text;
}

std::string describe(const glm::dvec3& vector) {
  return fmt::format("{},{},{}", vector.x, vector.y, vector.z);
}

// These structured bindings name every member, so a new option does not compile until it is added.

std::string describe(const InputOptions& options, Progress& progress) {
  const auto& [volume, raw, spacing, direction, labels, fillGaps, trustRawName, precision] =
      options;
  const auto* number = std::get_if<std::size_t>(&volume);
  std::string text =
      fmt::format("volume {} {} {} {} {}\n", volume.index(), number != nullptr ? *number : 0,
                  fillGaps, trustRawName, static_cast<int>(precision));
  if (raw) {
    text += fmt::format("raw {} {} {} {}\n", formatSize(raw->size), nameOf(raw->type),
                        raw->order == std::endian::big, raw->offset);
  }
  if (spacing) text += fmt::format("spacing {}\n", describe(*spacing));
  for (int axis = 0; direction && axis < 3; ++axis)
    text += fmt::format("axis {}\n", describe((*direction)[axis]));
  for (const Path& path : labels)
    text += "labels " + path.filename().string() + describeInput(path, {}, progress);
  return text;
}

std::string describe(const OutputOptions& options) {
  const auto& [volume, labels, mesh, table, components, measures, curves, summary, type, anonymize,
               touchByCorners, surfaces, saved, measuredImage, columns, structureSet, classifier,
               instances, branches, histogram, profile, report, transforms] = options;
  std::string text;
  for (const Path& name : {volume, labels, mesh, table, components, measures, curves, summary,
                           structureSet, instances, branches, histogram, profile, report})
    text += name.string() + '\n';
  text += classifier.string();
  for (const auto& [image, name] : saved) text += fmt::format("{}={}\n", image, name.string());
  for (const auto& [image, name] : transforms) text += fmt::format("{}>{}\n", image, name.string());
  text += fmt::format("{} {}\n", measuredImage, fmt::join(columns, ","));
  return text + fmt::format("{} {} {} {} {} {}\n", type ? nameOf(*type) : "", anonymize,
                            touchByCorners, static_cast<int>(surfaces.surface), surfaces.smoothing,
                            surfaces.share);
}

}  // namespace

std::string inputFingerprint(const Request& request, Progress& progress) {
  std::string images;
  for (const auto& [name, path, options] : request.images)
    images += name + '\n' + describe(options, progress) + describeInput(path, options, progress);
  return digestOf(fmt::format("{}\n{}{}\n{}{}{}", VOXELSMITH_VERSION, images,
                              fmt::join(linesOf(request.steps, Files::Embedded), "\n"),
                              describe(request.outputs), describe(request.inputOptions, progress),
                              describeInput(request.input, request.inputOptions, progress)));
}

std::string outputFingerprint(const Path& path, const Progress& progress) {
  return digestOf(
      describeTree(path, progress, [](const Path& file) { return describeFile(file, false); }));
}

std::string checksumOfOutput(const Path& path) {
  return digestOf(describeTree(path, Progress(), checksumOfFile));
}

}  // namespace vxs::app::batch
