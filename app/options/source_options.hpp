#pragma once

#include <set>

#include "app/options/declarations.hpp"

namespace vxs::app {

/// The options that say how to open the scan and, with a `NAME=` prefix, each other image.
class SourceOptions {
 public:
  void addInputOptions(CLI::App& app);
  void addImages(CLI::App& app);

  /// Checks the parsed options against each other, and puts them into `job`.
  void applyTo(JobSpec& job);

 private:
  struct Source {
    Path path;
    InputOptions options;
    RawLayout raw;
    std::set<std::string> given;  ///< The names of the options that were given for it.
  };

  /// Adds an option that sets `member` of the scan's source, or of the image's that it names.
  template <typename Part, typename Value, typename Parse>
  void add(CLI::App& app, const std::string& name, const std::string& shape, Value Part::*member,
           const Parse& valueOf, const std::string& help);

  std::map<std::string, Source> sources_;
  std::vector<std::string> labels_;  ///< The values of `--with-labels`.
  bool fillGaps_ = false;
};

}  // namespace vxs::app
