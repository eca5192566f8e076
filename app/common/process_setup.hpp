#pragma once

namespace vxs::app {

/// Guards against inherited conditions: closed standard streams, SIGPIPE and resource limits. Call
/// it first in `main`, before any file is opened or any thread is started.
void setUpProcess();

}  // namespace vxs::app
