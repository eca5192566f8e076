#pragma once

#include "volume/io/common/array_axes.hpp"
#include "volume/io/hdf5/objects.hpp"

namespace vxs::hdf5 {

/// A dataset of real numbers.
class Dataset {
 public:
  /// Returns nothing if `object` is anything else. Throws a `FileError` if it keeps its numbers in
  /// other files.
  static std::optional<Dataset> of(const Object& object);

  const Object& object() const { return object_; }
  const std::vector<std::int64_t>& shape() const { return shape_; }  ///< The slowest axis first.
  const StoredType& stored() const { return stored_; }

  /// Reads a small dataset whole. Returns nothing for one of more than `limits::kSlices` numbers.
  std::vector<double> readAll() const;

  /// Opens the volumes of `volumesOfArray`. `axes` are the dataset's, the fastest first.
  VolumeReaders volumes(VolumeHeader shared, const ArrayAxes& axes,
                        const VolumeDescriber& describe = {}) const;

 private:
  explicit Dataset(Object object) : object_(std::move(object)) {}

  Object object_;
  std::vector<std::int64_t> shape_;
  StoredType stored_;
  bool isStandardType_ = false;  ///< Whether the bytes in the file are exactly those of `stored_`.
};

}  // namespace vxs::hdf5
