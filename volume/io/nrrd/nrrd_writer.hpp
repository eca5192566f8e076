#pragma once

#include "volume/io/common/writer.hpp"

namespace vxs {

/// The spellings of each of `kStoredTypeNames`. The first is the one that is written.
inline constexpr std::array<std::string_view, 10> kNrrdTypes{
    "uint8,uint8_t,uchar,unsigned char",
    "int8,int8_t,signed char",
    "uint16,uint16_t,ushort,unsigned short,unsigned short int",
    "int16,int16_t,short,short int,signed short,signed short int",
    "uint32,uint32_t,uint,unsigned int",
    "int32,int32_t,int,signed int",
    "float",
    "double",
    "int64,int64_t,longlong,long long,long long int,signed long long,signed long long int",
    "uint64,uint64_t,ulonglong,unsigned long long,unsigned long long int"};

/// Writes NRRD in LPS. A `.nhdr` gets its data in a `.raw` beside it. Labels in a `.seg.nrrd` get
/// 3D Slicer's segment fields.
std::unique_ptr<VolumeWriter> makeNrrdWriter(const Path& path, OutputFiles& files);

}  // namespace vxs
