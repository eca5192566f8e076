#pragma once

namespace vxs::app {

/// Makes the process independent of whoever started it, and fit for the limits that they set. Call
/// it first in `main`, before any file is opened or any thread is started.
void setUpProcess();

}  // namespace vxs::app
