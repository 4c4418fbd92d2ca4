// A cubin is ELF in one of two dialects: ABI 7 up to CUDA 12 below sm_100, and ABI 8 since.
#include "binary/formats/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "binary/formats/elf.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::uint8_t kernel_mark = 0x10;

namespace attribute {
constexpr std::uint8_t max_threads = 0x05;
constexpr std::uint8_t required_threads = 0x10;
constexpr std::uint8_t stack_size = 0x12;
constexpr std::uint8_t parameter = 0x17;
constexpr std::uint8_t register_count = 0x2f;
/// In kernels with over 4 KiB of parameters.
constexpr std::uint8_t wide_parameter = 0x45;
/// In .nv.compat.
constexpr std::uint8_t this_arch_only = 0x09;
}  // namespace attribute

/// Records are a format byte, an attribute byte and two bytes that are the value or, in format 4, its size.
void for_each_attribute(std::string_view bytes,
                        const std::function<void(std::uint8_t, const ByteReader&)>& visit) {
  const ByteReader records(bytes, "the kernel attributes");
  for (std::uint64_t at = 0; records.holds(at, 4);) {
    const bool sized = records.u8(at) == 4;
    const auto value = sized ? records.part(at + 4, records.u16(at + 2), "an attribute")
                             : records.part(at + 2, 2, "an attribute");
    visit(records.u8(at + 1), value);
    at += 4 + (sized ? value.size() : 0);
  }
}

class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : elf_(bytes), sections_(elf_.sections()) {
    if (elf_.machine() != EM_CUDA) throw Malformed("damaged: it is not code for a GPU");
    for (const auto& section : sections_) by_name_.emplace(section.name, &section);
  }

  Arch arch() const {
    const auto flags = elf_.flags();
    const int number = static_cast<int>((elf_.abi_version() < 8 ? flags : flags >> 8U) & 0xffU);
    bool exact = (flags & (elf_.abi_version() < 8 ? 0x800U : 0x8U)) != 0;
    for_each_attribute(section(".nv.compat").bytes, [&](auto name, const ByteReader& value) {
      if (name == attribute::this_arch_only) exact = exact || value.u8(0) != 0;
    });
    return {number, exact && number >= 90 ? 'a' : '\0'};
  }

  std::optional<Version> toolkit() const {
    if (elf_.abi_version() < 8) {
      const auto number = static_cast<int>(elf_.version() % 1000);
      return number < 30 ? std::nullopt : std::optional(Version{number / 10, number % 10});
    }
    static const Pattern release(R"(release ([0-9]{1,3}\.[0-9]{1,2}))");
    const auto match = release.find(section(".note.nv.tkinfo").bytes);
    return match ? Version::parse((*match)[1]) : std::nullopt;
  }

  ImageContent content() const {
    const auto symbols = symbols_in(sections_);
    std::vector<KernelResources> resources(symbols.size());
    for_each_attribute(section(".nv.info").bytes, [&](auto name, const ByteReader& value) {
      if (value.size() != 8 || value.u32(0) >= symbols.size()) return;
      if (name == attribute::register_count) resources[value.u32(0)].registers = value.u32(4);
      // All ones stands for a depth that recursion makes unknown.
      if (name == attribute::stack_size && ~value.u32(4) != 0)
        resources[value.u32(0)].stack_bytes = value.u32(4);
    });
    ImageContent content{.toolkit = toolkit()};
    std::unordered_set<std::string_view> seen;
    const auto reserved = reserved_shared_bytes();
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      if (symbols[i].type != STT_FUNC || symbols[i].section == SHN_UNDEF) continue;
      content.has_functions = true;
      if ((symbols[i].other & kernel_mark) != 0 && seen.insert(symbols[i].name).second) {
        content.kernels.push_back(kernel(std::string(symbols[i].name), resources[i], reserved));
      }
    }
    return content;
  }

  std::optional<KernelParameters> parameters(const std::string& symbol) const {
    const auto& own = section(".nv.info." + symbol);
    if (own.name.empty()) return std::nullopt;
    KernelParameters found;
    for_each_attribute(own.bytes, [&](auto name, const ByteReader& value) {
      if (name != attribute::parameter && name != attribute::wide_parameter) return;
      found.resize(std::max<std::size_t>(found.size(), value.u16(4) + 1));
      found[value.u16(4)] = {value.u16(6), name == attribute::parameter ? value.u32(8) >> 18U : value.u16(8)};
    });
    return found;
  }

 private:
  const ElfSection& section(std::string_view name) const {
    static const ElfSection absent;
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? absent : *found->second;
  }

  /// From sm_90 on, a linked kernel's shared memory starts with the system's kibibyte.
  std::uint64_t reserved_shared_bytes() const {
    return arch().number >= 90 && elf_.type() != ET_REL ? 1024 : 0;
  }

  Kernel kernel(std::string symbol, KernelResources resources, std::uint64_t reserved) const {
    // Older cubins keep the count in the code section's header.
    if (resources.registers == 0) resources.registers = section(".text." + symbol).info >> 24U;
    const auto shared = section(".nv.shared." + symbol).size;
    resources.shared_bytes = shared >= reserved ? shared - reserved : shared;
    const auto own = section(".nv.info." + symbol).bytes;
    for_each_attribute(own, [&](auto name, const ByteReader& value) {
      if ((name == attribute::max_threads || name == attribute::required_threads) && value.size() == 12) {
        resources.thread_limit = value.u32(0) * value.u32(4) * value.u32(8);
      }
    });
    return {std::move(symbol), resources};
  }

  Elf elf_;
  std::vector<ElfSection> sections_;
  std::unordered_map<std::string_view, const ElfSection*> by_name_;
};

}  // namespace

Arch cubin_arch(std::string_view bytes) { return Cubin(bytes).arch(); }

std::optional<KernelParameters> cubin_parameters(std::string_view bytes, const std::string& symbol) {
  return Cubin(bytes).parameters(symbol);
}

ImageContent cubin_content(std::string_view bytes) { return Cubin(bytes).content(); }

}  // namespace warpmend
