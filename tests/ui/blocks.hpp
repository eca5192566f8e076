#pragma once

#include "tests/ui/window_driver.hpp"

#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {

/// A window on a small scan with known statistics: 40 x 40 x 20 voxels of 1 x 1 x 2 mm, all 0
/// except for three blocks. The slices start through voxel 20, 20, 10.
struct Blocks {
  static constexpr Int3 kSize{40, 40, 20};
  static constexpr Box kLarge{{4, 4, 6}, {12, 12, 8}};  ///< 1152 voxels of value 1000.
  static constexpr Box kMedium{{24, 6, 8}, {8, 8, 5}};  ///< 320 voxels of value 1000.
  static constexpr Box kSmall{{26, 26, 9}, {6, 6, 3}};  ///< 108 voxels of value 500.

  /// Opens the scan with the 3D view hidden, because software rendering of it is slow.
  Blocks() {
    write("blocks.nrrd");
    driver->press(QKeySequence("Ctrl+3"));
    driver->window().open({ui::toPath(path("blocks.nrrd"))});
    driver->waitUntilIdle();
  }

  QString path(const QString& name) const { return folder.filePath(name); }

  void keep(const char* step) const {
    driver->window().session().keep(parseStep(step));
    driver->waitUntilIdle();
  }

  static QByteArray voxels(int background, int brighter = 0) {
    std::vector<std::int16_t> values;
    for (int i = 0; i < voxelCount(kSize); ++i) {
      const Int3 at{i % kSize.x, i / kSize.x % kSize.y, i / kSize.x / kSize.y};
      const auto in = [&](const Box& box) { return isInside(at - box.origin, box.size); };
      const int value = in(kLarge) || in(kMedium) ? 1000 : (in(kSmall) ? 500 : background);
      values.push_back(static_cast<std::int16_t>(value + brighter));
    }
    return {reinterpret_cast<const char*>(values.data()), 2 * std::ssize(values)};
  }

  void writeBytes(const QString& name, const QByteArray& bytes) const {
    QFile file(path(name));
    if (!file.open(QFile::WriteOnly) || file.write(bytes) != bytes.size())
      throw std::runtime_error("cannot write a file");
  }

  void write(const QString& name, int background = 0) const {
    writeBytes(name,
               "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 3\n"
               "sizes: 40 40 20\nspace: left-posterior-superior\nspace origin: (0,0,0)\n"
               "space directions: (1,0,0) (0,1,0) (0,0,2)\n\n" +
                   voxels(background));
  }

  /// Opens the blocks with a spacing that is only assumed, and is not 1.
  void openWithUnknownSpacing() const {
    writeBytes("unknown.nrrd",
               "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 3\n"
               "sizes: 40 40 20\nspacings: 0.25 0.25 0.25\nspacing:=unknown\n\n" +
                   voxels(0));
    driver->window().open({ui::toPath(path("unknown.nrrd"))});
    driver->waitUntilIdle();
  }

  QTemporaryDir folder;
  std::unique_ptr<WindowDriver> driver = std::make_unique<WindowDriver>();
};

}  // namespace vxs::test
