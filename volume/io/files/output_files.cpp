#include "volume/io/files/output_files.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vxs {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void throwSharedOutput(const Path& destination) {
  throw UsageError(fmt::format("{}: two outputs would share this file", displayName(destination)));
}

/// Whether `path` is `folder` or lies below it. Both are resolved.
bool isWithin(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

[[noreturn]] void throwNestedOutput(const Path& inner, const Path& outer) {
  throw UsageError(fmt::format("{}: an output cannot go inside another, {}", displayName(inner),
                               displayName(outer)));
}

}  // namespace

NewFile& OutputFiles::create(const Path& destination) {
  std::error_code ignored;
  if (const fs::file_status old = fs::status(destination, ignored); fs::exists(old)) {
    if (!fs::is_regular_file(old)) throw FileError(destination, "cannot write: not a regular file");
    for (const Path& input : inputs_) {
      if (fs::equivalent(input, destination, ignored)) {
        throw FileError(destination, "an output cannot replace its own input; choose another name");
      }
    }
    requireUnprotected(destination);
  }
  rejectDuplicate(destination);
  Path stagingFolder = resolvedTarget(destination).parent_path();
  for (const auto& other : staged_) {
    const auto* folder = dynamic_cast<const StagedFolder*>(other.get());
    if (folder == nullptr || folder->target() != stagingFolder) continue;
    if (folder->wouldReplace(destination)) throwSharedOutput(destination);
    if (!folder->exists()) stagingFolder = stagingFolder.parent_path();
  }
  return stage<StagedFile>(destination, stagingFolder).contents();
}

const StagedFolder& OutputFiles::createFolder(const Path& destination,
                                              StagedFolder::Filter isEarlierOutput) {
  for (const Path& input : inputs_) {
    std::error_code ignored;
    if (fs::equivalent(fs::canonical(input, ignored).parent_path(), destination, ignored)) {
      throw FileError(destination,
                      "an output cannot go among its own input; choose another folder");
    }
  }
  rejectDuplicate(destination);
  return stage<StagedFolder>(destination, std::move(isEarlierOutput));
}

const StagedTree& OutputFiles::createTree(const Path& destination, StagedTree::Kind kind) {
  const Path target = resolvedTarget(destination);
  for (const Path& input : inputs_) {
    if (std::error_code ignored; isWithin(fs::canonical(input, ignored), target))
      throw FileError(destination, "an output cannot replace its own input; choose another name");
  }
  for (const auto& other : staged_) {
    auto* tree = dynamic_cast<StagedTree*>(other.get());
    if (tree != nullptr && tree->target() == target && !tree->isShared()) {
      tree->share();
      return *tree;
    }
    if (other->target() != target && isWithin(other->target(), target))
      throwNestedOutput(other->name(), destination);
  }
  rejectDuplicate(destination);
  return stage<StagedTree>(destination, kind);
}

void OutputFiles::commit() {
  for (const auto& output : staged_) output->close();
  try {
    for (const auto& output : staged_) output->install();
  } catch (...) {
    std::ranges::reverse(staged_);
    for (const auto& output : staged_) output->rollBack();
    throw;
  }
  staged_.clear();
}

void OutputFiles::rejectDuplicate(const Path& destination) const {
  for (const auto& other : staged_) {
    const Path target = resolvedTarget(destination);
    if (other->target() == target) throwSharedOutput(destination);
    if (dynamic_cast<const StagedTree*>(other.get()) != nullptr &&
        isWithin(target, other->target()))
      throwNestedOutput(destination, other->name());
  }
}

}  // namespace vxs
