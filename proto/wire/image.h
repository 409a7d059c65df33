// The extent of the images that the driver loads, which carry their own length.

#ifndef GPUWIRE_PROTO_WIRE_IMAGE_H_
#define GPUWIRE_PROTO_WIRE_IMAGE_H_

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

namespace gpuwire::wire {

// A cubin, a fatbin or PTX. It reads nothing beyond the `room` bytes that it is given.
class Image {
 public:
  enum class Format : uint8_t { kUnknown, kText, kElf, kFatbin };

  // For an image that C passes without a length.
  static constexpr uint64_t kAnyRoom = uint64_t{1} << 40;

  Image(const char* bytes, uint64_t room) : bytes_(bytes), room_(room) {}

  Format format() const {
    if (StartsWith(ELFMAG)) return Format::kElf;
    if (StartsWith("\x50\xed\x55\xba")) return Format::kFatbin;
    const char first = room_ == 0 ? '\0' : bytes_[0];
    const bool text = (first >= ' ' && first <= '~') || (first >= '\t' && first <= '\r');
    return text ? Format::kText : Format::kUnknown;
  }

  bool StartsWith(const char* magic) const {
    return room_ >= std::strlen(magic) && std::strncmp(bytes_, magic, std::strlen(magic)) == 0;
  }

  // Nothing if its format is unknown, or a part of it lies beyond the room.
  std::optional<uint64_t> Measure() const {
    switch (format()) {
      case Format::kText:
        return strnlen(bytes_, room_);
      case Format::kElf:
        return MeasureElf();
      case Format::kFatbin:
        return MeasureFatbin();
      case Format::kUnknown:
        break;
    }
    return std::nullopt;
  }

  // What a cubin's code and variables take on the device. Measure must have succeeded.
  uint64_t LoadedBytes() const {
    uint64_t sum = 0;
    ForEachSection([&](const Elf64_Shdr& section) {
      if ((section.sh_flags & SHF_ALLOC) != 0) sum += std::min(section.sh_size, kAnyRoom);
      sum = std::min(sum, kAnyRoom);
      return true;
    });
    return sum;
  }

 private:
  struct FatbinHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
  };

  static constexpr uint16_t kPtxEntry = 1;

  struct FatbinEntry {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t size;
    uint32_t compressed_size;
    uint32_t options_offset;
    uint32_t code_version;
    uint32_t architecture;
    uint32_t name_offset;
    uint32_t name_size;
    uint64_t flags;
  };

  bool Holds(uint64_t offset, uint64_t size) const {
    return offset <= room_ && size <= room_ - offset;
  }

  template <typename T>
  bool Read(uint64_t offset, T& value) const {
    if (Holds(offset, sizeof value)) std::memcpy(&value, bytes_ + offset, sizeof value);
    return Holds(offset, sizeof value);
  }

  // False if the table is cut short, or `visit` says so.
  template <typename Visit>
  bool ForEachSection(Visit visit) const {
    Elf64_Ehdr header = {};
    Elf64_Shdr section = {};
    if (!Read(0, header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_shentsize != sizeof section || !Read(header.e_shoff, section)) {
      return false;
    }
    // The first section has the count, if that needs more than 16 bits.
    const uint64_t count = header.e_shnum != 0 ? header.e_shnum : section.sh_size;
    for (uint64_t i = 0; i < count; ++i) {
      if (!Read(header.e_shoff + (i * sizeof section), section) || !visit(section)) return false;
    }
    return header.e_shstrndx < count || header.e_shstrndx == SHN_XINDEX;
  }

  std::optional<uint64_t> MeasureElf() const {
    Elf64_Ehdr header = {};
    uint64_t end = sizeof header;
    const auto cover = [&](uint64_t offset, uint64_t size) {
      end = std::max(end, offset + size);
      return Holds(offset, size);
    };
    uint64_t sections = 0;
    bool whole = Read(0, header) && ForEachSection([&](const Elf64_Shdr& section) {
                   ++sections;
                   return !HasBytes(section) || cover(section.sh_offset, section.sh_size);
                 });
    whole = whole && cover(header.e_shoff, sections * sizeof(Elf64_Shdr));
    for (uint64_t i = 0; whole && i < header.e_phnum; ++i) {
      Elf64_Phdr segment = {};
      const uint64_t offset = header.e_phoff + (i * sizeof segment);
      whole = header.e_phentsize == sizeof segment && Read(offset, segment) &&
              cover(offset, sizeof segment) && cover(segment.p_offset, segment.p_filesz);
    }
    return whole ? std::optional(end) : std::nullopt;
  }

  // Relocatable cubins have types of their own for variables without a value.
  static bool HasBytes(const Elf64_Shdr& section) {
    constexpr uint32_t kEmpty[] = {SHT_NULL,       SHT_NOBITS,      SHT_LOPROC + 7,
                                   SHT_LOPROC + 9, SHT_LOPROC + 10, SHT_LOPROC + 21};
    return std::ranges::count(kEmpty, section.sh_type) == 0;
  }

  std::optional<uint64_t> MeasureFatbin() const {
    FatbinHeader header = {};
    if (!Read(0, header) || header.header_size < sizeof header ||
        !Holds(header.header_size, header.size)) {
      return std::nullopt;
    }
    const Image fatbin(bytes_, header.header_size + header.size);
    FatbinEntry entry = {};
    for (uint64_t at = header.header_size; at < fatbin.room_;
         at += entry.header_size + entry.size) {
      if (!fatbin.Read(at, entry) || entry.header_size < sizeof entry ||
          !fatbin.Holds(at + entry.header_size, entry.size) || entry.compressed_size > entry.size ||
          !fatbin.Holds(at + entry.name_offset, entry.name_size) ||
          (entry.kind == kPtxEntry && !fatbin.HoldsOptions(at, entry))) {
        return std::nullopt;
      }
      const Image inner(bytes_ + at + entry.header_size, entry.size);
      if (inner.format() == Format::kElf && !inner.MeasureElf()) return std::nullopt;
    }
    return fatbin.room_;
  }

  bool HoldsOptions(uint64_t at, const FatbinEntry& entry) const {
    uint32_t place[2] = {};  // Their offset and their size.
    return Read(at + entry.options_offset, place) && Holds(at + place[0], place[1]);
  }

  const char* bytes_;
  uint64_t room_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_IMAGE_H_
