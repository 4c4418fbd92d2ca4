#include "kernels.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "symbols.hpp"

namespace warpmend::tracer {
namespace {

constexpr std::uint32_t wrapper_magic = 0x466243b1;
constexpr std::uint32_t fatbin_magic = 0xba55ed50;
constexpr std::size_t largest_saved_image = 64 << 20;

/// Of a fatbin, a cubin or PTX that the driver has accepted.
std::size_t size_of(const char* image) {
  if (read_at<std::uint32_t>(image) == fatbin_magic)
    return read_at<std::uint16_t>(image, 6) + read_at<std::uint64_t>(image, 8);
  if (memcmp(image, ELFMAG, SELFMAG) != 0) return strlen(image);
  const auto header = read_at<Elf64_Ehdr>(image);
  return std::max(header.e_shoff + (std::size_t{header.e_shnum} * header.e_shentsize),
                  header.e_phoff + (std::size_t{header.e_phnum} * header.e_phentsize));
}

void add_parameters(Note& note, Handle handle) {
  std::size_t offset = 0;
  std::size_t size = 0;
  for (const auto* ask : {&cu::function_parameter, &cu::kernel_parameter}) {
    const Status first = (*ask)(handle, 0, &offset, &size);
    if (first != success && first != invalid_value) continue;
    note << "parameters";
    for (std::size_t i = 0; (*ask)(handle, i, &offset, &size) == success; ++i) note << offset << size;
    return;
  }
}

template <typename T>
const char* read_list(const char* at, std::size_t count, std::vector<T>& list) {
  for (; list.size() < count; at += sizeof(T)) list.push_back(read_at<T>(at));
  return at;
}

Range variable_in(const Module& module, const char* name) {
  Address address = 0;
  std::size_t size = 0;
  const auto& find = module.is_library ? cu::library_variable : cu::module_variable;
  return find(&address, &size, module.handle, name) == success ? Range{address, address + size} : Range{};
}

}  // namespace

Arguments Arguments::from(void** each, void** extra) {
  constexpr Address buffer_pointer = 1;
  constexpr Address buffer_size = 2;
  Arguments arguments{.each = each};
  for (; !each && extra && *extra; extra += 2) {
    if (number_of(extra[0]) == buffer_pointer) arguments.packed = static_cast<const char*>(extra[1]);
    if (number_of(extra[0]) == buffer_size && extra[1])
      arguments.packed_size = read_at<std::size_t>(extra[1]);
  }
  return arguments;
}

const char* Kernel::start_of_argument(const Arguments& arguments, std::size_t index,
                                      std::size_t bytes) const {
  if (arguments.each) return static_cast<const char*>(arguments.each[index]);
  const auto& parameter = parameters[index];
  return arguments.packed && parameter.offset + bytes <= arguments.packed_size
             ? arguments.packed + parameter.offset
             : nullptr;
}

Text Kernel::pack(const Arguments& arguments) const {
  Text packed(parameters.empty() ? 0 : parameters.back().offset + parameters.back().size);
  copy_arguments(arguments, packed);
  return packed;
}

void Kernel::find_pointers(const Arguments& arguments, Extent grid, Extent block,
                           LaunchPointers& pointers) const {
  const auto value_of = [&](const wire::Term& term) -> wire::Interval {
    const char* given = argument(arguments, term.a);
    if (!given) return {};
    const auto value =
        term.bits == 32 ? read_at<std::int32_t>(given, term.value) : read_at<std::int64_t>(given, term.value);
    return {value, value};
  };
  wire::evaluate(terms, grid, block, value_of, pointers.term_values);
  const auto reach = [&](std::uint16_t term) {
    const auto bytes = term == 0 ? wire::Interval{} : pointers.term_values[term];
    return bytes.is_known() && bytes.low > 0
               ? Range{static_cast<Address>(bytes.low), static_cast<Address>(bytes.high) + 1}
               : anywhere;
  };
  auto& found = pointers.all;
  found.clear();
  const auto& table = plan.list_end;
  std::uint16_t last_entry = 0xffff;
  if (const char* lists = grid[0] - 1 < table.blocks ? argument(arguments, 0) : nullptr) {
    const auto at = table.offset + (std::size_t{grid[0] - 1} * table.entry_bytes);
    last_entry =
        table.entry_bytes == 1 ? read_at<std::uint8_t>(lists, at) : read_at<std::uint16_t>(lists, at);
  }
  for (const auto& slot : slots) {
    if (slot.list_entry > last_entry) continue;
    if (slot.argument == wire::indirect_argument) {
      found.push_back({0, slot});
    } else if (slot.argument == wire::variable_argument) {
      found.push_back({variables[slot.offset].begin, slot});
    } else if (const char* value =
                   start_of_argument(arguments, slot.argument, slot.offset + sizeof(Address))) {
      // No allocation lies in the first pages, and most of a large structure is small numbers.
      if (const auto address = read_at<Address>(value, slot.offset); address > 0xffff)
        found.push_back({address, slot, reach(slot.loads), reach(slot.stores)});
    }
  }
}

std::uint64_t Kernel::digest(const Arguments& arguments, const ScanPlan& scans) const {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const char* value = parameters[i].is_scalar ? argument(arguments, i) : nullptr;
    std::uint64_t number = 0;
    if (value) memcpy(&number, value, parameters[i].size);
    const auto points_into = [&](const wire::Buffer& buffer) {
      return buffer.allocation <= number && number <= buffer.end;
    };
    if (std::ranges::none_of(scans.buffers, points_into)) hash = mix(hash, number);
  }
  return hash;
}

void Kernel::copy_arguments(const Arguments& arguments, std::span<char> target) const {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const char* value =
        parameters[i].offset + parameters[i].size <= target.size() ? argument(arguments, i) : nullptr;
    if (value) memcpy(&target[parameters[i].offset], value, parameters[i].size);
  }
}

std::uint32_t Kernel::first_number(const Arguments& arguments) const {
  const char* value = !parameters.empty() && parameters[0].size == 4 ? argument(arguments, 0) : nullptr;
  return value ? read_at<std::uint32_t>(value) : 0;
}

void Kernels::loaded(Handle module, bool is_library, const void* image) {
  Module code{.kind = wire::CodeKind::in_library, .handle = module, .is_library = is_library};
  if (read_at<std::uint32_t>(image) == wrapper_magic) {
    if (read_at<std::uint32_t>(image, 4) == 2) code.kind = wire::CodeKind::linked_in_library;
    image = read_at<const void*>(image, 8);
  }
  code.address = number_of(image);
  if (!lies_in_library(image)) {
    // The program may free it now.
    const auto size = size_of(static_cast<const char*>(image));
    const int file =
        size != 0 && size <= largest_saved_image ? Link::create_file("code", ++count_, code.file) : -1;
    const bool saved = file >= 0 && write(file, image, size) == static_cast<ssize_t>(size);
    if (file >= 0) close(file);
    code.kind = saved ? wire::CodeKind::in_file : wire::CodeKind::none;
  }
  const std::scoped_lock lock(mutex_);
  modules_[module] = new Module(std::move(code));
}

void Kernels::loaded_file(Handle module, bool is_library, const char* path) {
  std::array<char, PATH_MAX> whole{};
  const auto kind = realpath(path, whole.data()) ? wire::CodeKind::in_file : wire::CodeKind::none;
  const std::scoped_lock lock(mutex_);
  modules_[module] = new Module{kind, 0, text_of(whole.data()), module, is_library};
}

void Kernels::unloaded(Handle module) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(modules_, [&](const auto& entry) { return entry.second->handle == module; });
  // A function of unknown origin may have been this module's, and its handle may be used again.
  std::erase_if(functions_, [&](const auto& entry) {
    return !entry.second.module || entry.second.module->handle == module;
  });
}

void Kernels::named(Handle function, Handle module, const char* symbol) {
  const std::scoped_lock lock(mutex_);
  const auto found = modules_.find(module);
  Function fresh{text_of(symbol), found == modules_.end() ? nullptr : found->second};
  auto& known = functions_[function];
  if (known.symbol != fresh.symbol || known.module != fresh.module) known = std::move(fresh);
}

void Kernels::same_module(Handle module, Handle library) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = modules_.find(library); found != modules_.end()) modules_[module] = found->second;
}

void Kernels::same_function(Handle function, Handle kernel) {
  const std::scoped_lock lock(mutex_);
  const auto found = functions_.find(kernel);
  if (found == functions_.end()) return;
  auto& known = functions_[function];
  if (known.symbol != found->second.symbol || known.module != found->second.module) known = found->second;
}

bool Kernels::knows(Handle function) {
  const std::scoped_lock lock(mutex_);
  return functions_.contains(function);
}

const Kernel* Kernels::describe(Handle function, std::uint64_t context, int arch) {
  Function known;
  {
    const std::scoped_lock lock(mutex_);
    auto& entry = functions_[function];
    if (const auto found = entry.by_context.find(context); found != entry.by_context.end())
      return found->second;
    known = entry;
  }
  const auto* kernel = ask(function, known, arch);
  const std::scoped_lock lock(mutex_);
  return functions_[function].by_context[context] = kernel;
}

const Kernel* Kernels::ask(Handle handle, const Function& function, int arch) {
  auto* kernel = new Kernel{.id = ++count_, .symbol = function.symbol};
  if (kernel->symbol.empty()) {
    const char* name = nullptr;
    const bool named =
        cu::function_name(&name, handle) == success || cu::kernel_name(&name, handle) == success;
    kernel->symbol = text_of(named && name ? name : "");
  }
  const Module module = function.module ? *function.module : Module{};
  link_.update_libraries();
  Note note(wire::Message::kernel);
  note << kernel->id << kernel->symbol.data() << static_cast<std::uint64_t>(arch)
       << static_cast<std::uint64_t>(module.kind) << module.address << module.file.data();
  add_parameters(note, handle);

  const auto answer = link_.ask(note);
  if (answer.size() < sizeof kernel->plan) return kernel;
  kernel->plan = read_at<wire::PlanHeader>(answer.data());
  const char* at =
      read_list(answer.data() + sizeof kernel->plan, kernel->plan.parameters, kernel->parameters);
  at = read_list(at, kernel->plan.slots, kernel->slots);
  at = read_list(at, kernel->plan.terms, kernel->terms);
  for (; at < answer.data() + answer.size(); at += strlen(at) + 1)
    kernel->variables.push_back(variable_in(module, at));
  return kernel;
}

}  // namespace warpmend::tracer
