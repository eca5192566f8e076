#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "volume/io/files/limits.hpp"
#include "volume/io/hdf5/objects.hpp"

namespace vxs::hdf5 {
namespace {

using LinkVisitor = std::function<void(const char* path, const H5L_info_t& link)>;

/// Calls `visitor` with each link below `root`, before the library reads the object it leads to.
/// An exception from the visitor is carried around the library, which is written in C.
void visitLinks(const Object& root, const LinkVisitor& visitor) {
  struct Visit {
    const LinkVisitor* visitor;
    std::exception_ptr error;
  } visit{&visitor, nullptr};
  const auto take = [](hid_t /*root*/, const char* path, const H5L_info_t* link,
                       void* data) -> herr_t {
    Visit& own = *static_cast<Visit*>(data);
    try {
      (*own.visitor)(path, *link);
    } catch (...) {
      own.error = std::current_exception();
    }
    return own.error ? 1 : 0;
  };
  if (H5Lvisit(root.id(), H5_INDEX_NAME, H5_ITER_INC, take, &visit) < 0) root.fail();
  if (visit.error) std::rethrow_exception(visit.error);
}

}  // namespace

File::File(const Path& path) : root(path) {
  InputFile bytes(path);
  const Object::Addressing sizes = root.addressing();
  H5O_info_t info{};
  if (H5Oget_info2(root.id(), &info, H5O_INFO_BASIC) < 0) root.fail();
  requireSoundHeader(bytes, sizes, info.addr);

  std::set<haddr_t> seen;
  visitLinks(root, [&](const char* name, const H5L_info_t& link) {
    hasExternalLinks = hasExternalLinks || link.type == H5L_TYPE_EXTERNAL;
    if (link.type == H5L_TYPE_HARD && seen.insert(link.u.address).second) {
      requireSoundHeader(bytes, sizes, link.u.address);
      paths.emplace_back(name);
    }
    if (seen.size() > limits::kFiles ||
        std::ranges::count(std::string_view(name), '/') > limits::kNesting)
      throw FileError(path,
                      fmt::format("it holds too much; the limits are {} objects and {} levels",
                                  limits::kFiles, limits::kNesting));
  });
}

}  // namespace vxs::hdf5
