#include "volume/io/nifti/nifti_writer.hpp"

#include "volume/io/common/notes.hpp"
#include "volume/io/files/gzip_output.hpp"

namespace vxs {
namespace {

/// Chooses the sform and qform code. A grid of unknown orientation claims no anatomical space, but
/// is marked as aligned if it has a position, as other programs ignore one whose code is 0.
CoordinateSpace spaceToClaim(const Grid& grid) {
  if (grid.oriented || grid.space == CoordinateSpace::Unknown) return grid.space;
  const bool hasPosition = grid.origin != glm::dvec3(0) || grid.direction != glm::dmat3(1);
  return hasPosition ? CoordinateSpace::Aligned : CoordinateSpace::Unknown;
}

void writeGeometry(const Grid& grid, nifti_1_header& nifti) {
  const glm::dmat4 lps = grid.indexToPatient();
  const std::array rows{nifti.srow_x, nifti.srow_y, nifti.srow_z};
  nifti_dmat44 ras{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      ras.m[row][column] = lps[column][row] * kFlipRasLps[row];
      rows.at(row)[column] = static_cast<float>(ras.m[row][column]);
    }
    nifti.dim[row + 1] = static_cast<short>(grid.size[row]);
    nifti.pixdim[row + 1] = static_cast<float>(grid.spacing[row]);
  }
  glm::dvec3 rotation;
  double handedness = 1;
  nifti_dmat44_to_quatern(ras, &rotation.x, &rotation.y, &rotation.z, nullptr, nullptr, nullptr,
                          nullptr, nullptr, nullptr, &handedness);
  nifti.quatern_b = static_cast<float>(rotation.x);
  nifti.quatern_c = static_cast<float>(rotation.y);
  nifti.quatern_d = static_cast<float>(rotation.z);
  nifti.qoffset_x = nifti.srow_x[3];
  nifti.qoffset_y = nifti.srow_y[3];
  nifti.qoffset_z = nifti.srow_z[3];
  nifti.pixdim[0] = static_cast<float>(handedness);
  nifti.sform_code = nifti.qform_code = static_cast<short>(spaceToClaim(grid));
  nifti.xyzt_units = grid.spacingKnown ? NIFTI_UNITS_MM : NIFTI_UNITS_UNKNOWN;
}

class NiftiWriter final : public VolumeWriter {
 public:
  NiftiWriter(ByteSink& file, bool compressed, short components = 1)
      : file_(file), components_(components) {
    if (compressed) gzip_.emplace(file);
  }

  LayerOrder layerOrder() const override { return LayerOrder::ByVolume; }

  void begin(const OutputHeader& header) override {
    struct {
      nifti_1_header nifti;
      std::array<char, 4> noExtensions;
    } start{};
    nifti_1_header& nifti = start.nifti;
    nifti.sizeof_hdr = sizeof(nifti);
    std::ranges::copy("n+1", nifti.magic);
    std::ranges::fill(nifti.dim, 1);
    std::ranges::fill(nifti.pixdim, 1);
    nifti.dim[0] = header.layers.size() > 1 ? 4 : 3;
    nifti.dim[4] = static_cast<short>(std::max<std::size_t>(header.layers.size(), 1));
    nifti.datatype = kTypeCodes.at(static_cast<std::size_t>(header.type));
    nifti.bitpix = static_cast<short>(8 * bytesOf(header.type));
    nifti.intent_code = header.role == Role::Labels ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE;
    if (components_ > 1) {
      nifti.dim[0] = 5;
      nifti.dim[5] = components_;
      nifti.intent_code = NIFTI_INTENT_VECTOR;
    }
    nifti.vox_offset = sizeof(start);
    nifti.scl_slope = 1;
    writeGeometry(header.grid, nifti);

    joinedNotes(header).copy(nifti.descrip, sizeof(nifti.descrip) - 1);
    write(std::as_bytes(std::span(&start, 1)));
  }

  void write(std::span<const std::byte> samples) override {
    (gzip_ ? *gzip_ : file_).write(samples);
  }

  std::optional<std::string> finish() override {
    if (gzip_) gzip_->finish();
    return std::nullopt;
  }

 private:
  ByteSink& file_;
  short components_;
  std::optional<GzipOutput> gzip_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeNiftiWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<NiftiWriter>(files.create(path), hasSuffix(path, ".gz"));
}

std::unique_ptr<VolumeWriter> makeNiftiVectorWriter(ByteSink& file, bool compressed) {
  return std::make_unique<NiftiWriter>(file, compressed, 3);
}

}  // namespace vxs
