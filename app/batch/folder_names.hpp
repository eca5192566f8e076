#pragma once

#include "app/batch/out_folder.hpp"

namespace vxs::app::batch {

/// A task for each input, with its record from an earlier run or else a new one with a folder.
///
/// An input keeps the folder that it had. A new one is named after the input, without its ending;
/// where that would not tell two apart, the folders above them or their endings are added. Names
/// differ in more than case, do not depend on the inputs' order, and never lead to an input or to
/// one of the `spared` paths. An anonymous batch numbers its folders instead.
std::vector<Task> assignFolders(const std::vector<Path>& inputs, const std::vector<Path>& spared,
                                const OutFolder& out);

}  // namespace vxs::app::batch
