// Checks object headers of version 1, which have no checksum. The library trusts the counts and
// lengths in their messages, and would read past the end of a header that is damaged.

#include <fmt/format.h>

#include <deque>
#include <set>

#include "volume/io/hdf5/header_messages.hpp"
#include "volume/io/hdf5/objects.hpp"

namespace vxs::hdf5 {
namespace {

enum class Message : std::uint16_t {
  Dataspace = 0x01,
  Datatype = 0x03,
  Link = 0x06,
  Layout = 0x08,
  FilterPipeline = 0x0B,
  Attribute = 0x0C,
  Continuation = 0x10,
};

class HeaderCheck {
 public:
  HeaderCheck(InputFile& file, const Object::Addressing& sizes) : file_(file), sizes_(sizes) {}

  void run(std::uint64_t address) {
    constexpr std::size_t kPrefixBytes = 16;
    const std::string prefix = bytesAt(address, kPrefixBytes);
    if (prefix[0] != 1) return;
    addBlock(address + kPrefixBytes, Fields(std::string_view(prefix).substr(8)).number(4));
    for (; !blocks_.empty(); blocks_.pop_front()) checkBlock(Fields(blocks_.front()));
    if (rank_ && layout_.chunkRank)
      require(rank_ == layout_.chunkRank, "a dataset and its chunks differ in their axes");
    // The library would take the B-tree of a group from its cache, and use it as one of chunks.
    if (layout_.chunkIndex)
      require(bytesAt(*layout_.chunkIndex, 5) == "TREE\x01", "an index of chunks is missing");
  }

 private:
  void require(bool isRight, const char* fault) const {
    if (!isRight)
      throw FileError(file_.path(),
                      fmt::format("the HDF5 file is truncated or damaged ({})", fault));
  }

  std::string bytesAt(std::uint64_t address, std::uint64_t length) {
    const std::uint64_t room = file_.size() - std::min<std::uint64_t>(sizes_.base, file_.size());
    require(address <= room && length <= room - address, "an address lies past its end");
    std::string bytes(length, '\0');
    file_.read(sizes_.base + address, std::as_writable_bytes(std::span(bytes)));
    return bytes;
  }

  void addBlock(std::uint64_t address, std::uint64_t length) {
    require(seen_.insert(address).second, "an object header continues in itself");
    blocks_.push_back(bytesAt(address, length));
  }

  void checkBlock(Fields block) {
    constexpr std::size_t kMessageHeadBytes = 8;
    constexpr std::uint64_t kSharedFlag = 2;
    while (block.bytesLeft() >= kMessageHeadBytes) {
      const auto kind = static_cast<Message>(block.number(2));
      const std::uint64_t length = block.number(2);
      const bool isShared = (block.number(4) & kSharedFlag) != 0;
      Fields body(block.bytes(length));
      require(block.areSound(), "a message overruns its header");
      if (isShared) continue;  // it only points to a message elsewhere
      const char* const fault = read(kind, body);
      require(body.areSound(), fault);
    }
  }

  /// Reads a message, and returns what to report if its fields are not sound.
  const char* read(Message kind, Fields& body) {
    switch (kind) {
      case Message::Dataspace:
        rank_ = readDataspace(body, sizes_.lengthBytes).rank;
        return "a dataspace is impossible";
      case Message::Datatype:
        readDatatype(body);
        return "a datatype is impossible";
      case Message::Link:
        readLink(body, sizes_.addressBytes);
        return "a link is impossible";
      case Message::Layout:
        layout_ = readLayout(body, sizes_.addressBytes);
        return "a layout of chunks is impossible";
      case Message::FilterPipeline:
        readFilterPipeline(body);
        return "a list of filters overruns its header";
      case Message::Attribute:
        readAttribute(body, sizes_.lengthBytes);
        return "an attribute overruns its header";
      case Message::Continuation: {
        const std::uint64_t address = body.number(sizes_.addressBytes);
        addBlock(address, body.number(sizes_.lengthBytes));
        return "an object header is cut short";
      }
    }
    return "";
  }

  InputFile& file_;
  Object::Addressing sizes_;
  std::deque<std::string> blocks_;
  std::set<std::uint64_t> seen_;
  std::optional<std::size_t> rank_;
  Layout layout_;
};

}  // namespace

void requireSoundHeader(InputFile& file, const Object::Addressing& sizes, std::uint64_t address) {
  HeaderCheck(file, sizes).run(address);
}

}  // namespace vxs::hdf5
