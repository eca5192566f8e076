#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/image.hpp"

// Intensity-based registration, coarse to fine. It gives the same bits on every run and engine.
namespace vxs {

struct RegistrationOptions {
  enum class Type { Rigid, Affine, Deformable };
  enum class Metric { Automatic, MutualInformation, Correlation, MeanSquares };

  Type type = Type::Rigid;
  Metric metric = Metric::Automatic;
  std::optional<double> spacing = {};  ///< The finest to work at, in millimetres.
  double smoothness = 1;
};

struct RegistrationInput {
  const Image& fixed;
  const Image& moving;  ///< Its `placement` must be affine, and is the start.
  VoxelsPtr mask;       ///< Null, or 1 at the voxels of the fixed image that count.
  Box bounds;           ///< Holds the mask.
};

/// The images cannot be registered. The message is a clause that says why.
class RegistrationFailure : public Error {
 public:
  using Error::Error;
};

// The names of a registration's figures. The similarity is undefined where nothing overlaps.
inline constexpr const char* kSimilarityBefore = "similarity_before";
inline constexpr const char* kSimilarityAfter = "similarity_after";
inline constexpr const char* kOverlap = "overlap";
inline constexpr const char* kFolded = "folded";
inline constexpr const char* kByMutualInformation = "by_mi";

/// Throws a `RegistrationFailure` rather than return a result that it can tell is wrong.
Registration registerImages(const ExecutionContext& context, const RegistrationInput& input,
                            const RegistrationOptions& options);

/// A digest of all that `registerImages` reads.
std::string digestOf(const ExecutionContext& context, const RegistrationInput& input,
                     const RegistrationOptions& options);

namespace scratch_bytes {
/// The peak bytes of `registerImages`, with its result. With `isMasked`, it holds for any mask.
std::size_t registration(const Grid& fixed, const Grid& moving, bool isMasked,
                         const RegistrationOptions& options);
}  // namespace scratch_bytes

}  // namespace vxs
