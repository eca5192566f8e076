#include "app/options/source_options.hpp"

namespace vxs::app {

template <typename Part, typename Value, typename Parse>
void SourceOptions::add(CLI::App& app, const std::string& name, const std::string& shape,
                        Value Part::*member, const Parse& valueOf, const std::string& help) {
  const auto take = [=, this](const std::string& text) {
    const auto [image, value] = splitNamed(text, kScanName);
    Source& source = sources_[image];
    if (!source.given.insert(name).second)
      throw UsageError(fmt::format("it is given twice for {}", image));
    std::get<Part&>(std::tie(source.options, source.raw)).*member = valueOf(value);
  };
  addRepeated(app, name, shape, take, help);
}

void SourceOptions::addInputOptions(CLI::App& app) {
  add(app, "--volume", "N|largest", &InputOptions::volume, parseVolumeChoice,
      "Which of several volumes, as info lists them");
  add(app, "--spacing", "SIDE|X,Y,Z", &InputOptions::spacing, parseSpacing,
      "The voxel spacing, in mm or with a unit such as 12um, in place of the file's");
  add(app, "--orientation", "LPS", &InputOptions::direction, parseOrientation,
      "The patient's sides towards which i, j and k run, in place of the file's");
  app.add_flag("--fill-gaps", fillGaps_, "Interpolate even a long gap between slices");
  addRepeated(
      app, "--with-labels", "[NAME=]PATH",
      [this](const std::string& text) { labels_.push_back(text); },
      "Labels for the scan: a DICOM SEG or RT structure set, a volume in any format, or a folder "
      "of masks; may be repeated. With NAME= they belong to that image, and move with it");
  add(app, "--raw", "XxYxZ", &RawLayout::size, parseVolumeSize,
      "Read the file as raw voxels of this size");
  add(app, "--type", shapeOf(sampleTypeWords()), &RawLayout::type, parserOf(sampleTypeWords()),
      "The type of raw voxels (default uint16)");
  const Words<std::endian> orders{{"little", std::endian::little}, {"big", std::endian::big}};
  add(app, "--endian", shapeOf(orders), &RawLayout::order, parserOf(orders),
      "The byte order of raw voxels (default little)");
  add(app, "--offset", "BYTES", &RawLayout::offset, parseByteCount,
      "Bytes before the first raw voxel");
}

void SourceOptions::addImages(CLI::App& app) {
  const auto take = [this](const std::string& text) {
    const auto [name, path] = splitNamed(text, nullptr);
    if (name == kScanName || !sources_[name].path.empty())
      throw UsageError(fmt::format("there is already an image named {}", name));
    sources_[name].path = parsePath(path);
  };
  addRepeated(app, "--image", "NAME=PATH", take,
              "One more image; may be repeated. With NAME= before its value, an option such as "
              "--volume or --spacing is for that image");
}

void SourceOptions::applyTo(JobSpec& job) {
  job.inputOptions.fillGaps = fillGaps_;
  for (const std::string& text : labels_) {
    // A file's own name may have an equals sign, so the prefix must be that of an image.
    const std::string prefix = text.substr(0, text.find('='));
    const bool isNamed = prefix != text && isImageName(prefix) &&
                         (sources_.contains(prefix) || !std::filesystem::exists(text));
    sources_[isNamed ? prefix : kScanName].options.labels.push_back(
        parsePath(isNamed ? text.substr(prefix.size() + 1) : text));
  }
  for (auto& [name, source] : sources_) {
    for (const char* option : {"--type", "--endian", "--offset"}) {
      if (source.given.contains(option) && !source.given.contains("--raw"))
        throw UsageError(
            fmt::format("{} requires --raw{}", option, name == kScanName ? "" : " for " + name));
    }
    if (source.given.contains("--raw")) source.options.raw = source.raw;
    source.options.fillGaps = fillGaps_;
    if (name == kScanName) {
      job.inputOptions = source.options;
    } else {
      job.images.push_back({name, source.path, source.options});
    }
  }
  checkImages(job);
}

}  // namespace vxs::app
