// Gives files to the fuzzers' entry, in a build that has no libFuzzer: fuzz-replay FILE...

#include <cstdint>

#include "volume/io/files/input_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming,readability-redundant-declaration)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** arguments) {
  for (const char* file : std::span(arguments + 1, count - 1)) {
    const std::string bytes = vxs::readTextFile(file);
    if (LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()) !=
        0)
      return 1;
  }
  return 0;
}
