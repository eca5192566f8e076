#pragma once

#include <set>
#include <unordered_map>

#include "volume/io/common/reader.hpp"

// Turns the values of label files, which have up to 32 bits and may repeat from file to file, into
// the labels of one document.
namespace vxs {

/// Reads a label volume as 16-bit codes, which number its values in order of first appearance. The
/// code 0 is the background: 0 or NaN.
class LabelDecoder {
 public:
  explicit LabelDecoder(std::shared_ptr<VolumeReader> reader);

  /// Passes the whole volume to `consume`, in order. Throws a `FileError` unless it holds labels.
  void readAll(const SliceSink& consume, Progress& progress);
  void read(Slices slices, std::span<Level> codes);
  /// The value that each code stands for.
  const std::vector<LabelNumber>& values() const { return values_; }

 private:
  Level codeOf(double value);

  std::shared_ptr<VolumeReader> reader_;
  std::vector<LabelNumber> values_{0};
  std::vector<Level> narrowCodes_;  ///< Indexed by value, for those of 16 bits; 0 if not yet seen.
  std::unordered_map<LabelNumber, Level> wideCodes_;
  ValueRange range_{HUGE_VAL, -HUGE_VAL};
  bool hasFractions_ = false;
  bool hasTooMany_ = false;
};

/// Gives imported labels their numbers and stored values. A label keeps its number if that is free,
/// and otherwise takes the next free one.
class LabelNumbering {
 public:
  /// Adds styles and notices to `labels`, whose labels count as taken, as do those of `others`.
  explicit LabelNumbering(ImportedLabels& labels, const ImportedLabels& others = {});

  /// Enters the labels of one volume, and returns the stored value for each code. `values` are the
  /// `LabelDecoder::values`. Throws a `FileError` if there is no room for them.
  std::vector<Level> add(const VolumeHeader& header, const std::vector<LabelNumber>& values);

 private:
  /// Gives each of `styles` a free `number`.
  void chooseNumbers(FileLabelStyles& styles);

  LabelStyles& styles_;
  std::vector<std::string>& notices_;
  std::set<LabelNumber> takenNumbers_;
  std::vector<bool> isStored_;
};

}  // namespace vxs
