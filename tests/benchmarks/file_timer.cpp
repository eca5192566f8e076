// The timer behind scripts/benchmark files. It prints the seconds that one load or write takes,
// after a first load has warmed up the process. The peer library is timed in the same way.
//
//   file-timer load INPUT
//   file-timer write INPUT OUTPUT
//
// `file-timer convert INPUT FOLDER` writes every volume as NIfTI, to be timed as a whole command.

#include <fmt/core.h>

#include "app/common/report.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/io/open.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs {
namespace {

Scan load(const Path& input) {
  Progress progress;
  return loadScan(*findVolumes(input, {}, progress).front(), {}, progress);
}

void write(Engine& engine, const Scan& scan, const Path& output) {
  Progress progress;
  OutputFiles files;
  Provenance provenance(scan);
  VolumeExport(output, files).write(engine, sourceState(engine, scan), provenance, {}, progress);
  files.commit();
}

void convertAll(const Path& input, const Path& folder) {
  Progress progress;
  const auto engine = cpu::makeEngine();
  for (int number = 1; const auto& volume : findVolumes(input, {}, progress))
    write(*engine, loadScan(*volume, {}, progress), folder / fmt::format("{}.nii", number++));
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 3 && arguments[0] == "convert") {
    convertAll(arguments[1], arguments[2]);
    return 0;
  }
  const bool writing = arguments.size() == 3 && arguments[0] == "write";
  if (!writing && (arguments.size() != 2 || arguments[0] != "load"))
    throw UsageError("usage: file-timer load INPUT | write INPUT OUTPUT | convert INPUT FOLDER");
  std::optional<Scan> scan = load(arguments[1]);
  if (writing) {
    std::filesystem::remove(arguments[2]);
  } else {
    scan.reset();
  }
  const auto start = Progress::Clock::now();
  if (scan) {
    write(*cpu::makeEngine(), *scan, arguments[2]);
  } else {
    load(arguments[1]);
  }
  fmt::print("{}\n", std::chrono::duration<double>(Progress::Clock::now() - start).count());
  return 0;
}

}  // namespace
}  // namespace vxs

int main(int count, char** arguments) {
  return vxs::app::reportFailures([&] { return vxs::run({arguments + 1, arguments + count}); });
}
