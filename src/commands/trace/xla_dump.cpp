#include "commands/trace/xla_dump.hpp"

#include <ranges>

#include "os/files.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::size_t largest_xla_module = 256 * mebibyte;
constexpr std::uint64_t largest_xla_array = std::uint64_t{1} << 40U;

/// "f32", "32,10" and "1,0", which lists the dimensions from the fastest.
XlaArray xla_array(std::string_view type, std::string_view sizes, std::string_view order) {
  static const Pattern integer(R"([su](8|16|32|64)|pred|f8\w+)");
  XlaArray array{.type = Type::integer};
  std::uint64_t bytes = 0;
  if (const auto floating = parse_type(type); floating && is_floating(*floating)) {
    array.type = *floating;
    bytes = bytes_of(*floating);
  } else if (type == "c64" || type == "c128") {
    array.type = type == "c64" ? Type::f32 : Type::f64;
    bytes = 2 * bytes_of(array.type);
  } else if (integer.matches_whole(type)) {
    bytes = parse_int((*integer.find(type))[1]).value_or(8) / 8;
  }
  auto& shape = array.shape;
  for (const auto& size : split(sizes, ",")) shape.sizes.push_back(parse_int(size).value_or(0));
  shape.strides.resize(shape.sizes.size());
  const auto dimensions = split(order, ",");
  if (dimensions.size() != shape.sizes.size()) return array;
  std::uint64_t elements = 1;
  for (const auto& word : dimensions) {
    const auto dimension = static_cast<std::size_t>(parse_int(word).value_or(-1));
    if (dimension >= shape.sizes.size() ||
        shape.sizes[dimension] > largest_xla_array / std::max<std::uint64_t>(elements, 1))
      return array;
    shape.strides[dimension] = elements;
    elements *= shape.sizes[dimension];
  }
  array.bytes = elements * bytes;
  return array;
}

std::vector<XlaArray> xla_arrays(std::string_view shape) {
  static const Pattern array(R"((\w+)\[([^\]]*)\](?:\{([\d,]*))?)");
  return mapped(array.find_all(shape),
                [](const Match& match) { return xla_array(match[1], match[2], match[3]); });
}

class XlaReader {
 public:
  std::map<std::string, XlaFusion> read(std::string_view text) {
    static const Pattern computation(R"(^(?:ENTRY )?%?([\w.-]+) .*\{$)");
    for (const auto line : lines_of(text)) {
      if (line.starts_with(' ')) {
        add_instruction(line);
      } else if (line.ends_with('{')) {
        const auto match = computation.find(line);
        current_ = &computations_[match ? (*match)[1] : ""];
        shapes_.clear();
        library_calls_.clear();
      } else if (!line.empty() && line.front() >= '1' && line.front() <= '9') {
        add_row(line);
      } else {
        table_ = line;
      }
    }
    return std::move(fusions_);
  }

 private:
  struct Frame {
    int location = 0;
    int parent = 0;
  };

  void add_row(std::string_view line) {
    static const Pattern file(R"re(^(\d+) "(.*)"$)re");
    static const Pattern location(R"(^(\d+) \{file_name_id=(\d+) .*?\bline=(\d+))");
    static const Pattern frame(R"(^(\d+) \{file_location_id=(\d+)(?: parent_frame_id=(\d+))?)");
    const auto number = [](std::string_view digits) { return parse_int(digits).value_or(0); };
    if (const auto match = table_ == "FileNames" ? file.find(line) : std::nullopt)
      files_[number((*match)[1])] = (*match)[2];
    if (const auto match = location.find(line))
      locations_[number((*match)[1])] = {files_[number((*match)[2])], number((*match)[3])};
    if (const auto match = frame.find(line))
      frames_[number((*match)[1])] = {number((*match)[2]), number((*match)[3])};
  }

  std::optional<SourcePlace> place_in(std::string_view line) {
    static const Pattern named(R"re(source_file="([^"]*)" source_line=(\d+))re");
    static const Pattern framed(R"(stack_frame_id=(\d+))");
    if (const auto match = named.find(line); match && is_users_file((*match)[1]))
      return SourcePlace{std::string((*match)[1]), parse_int((*match)[2]).value_or(0)};
    const auto match = framed.find(line);
    for (int id = match ? parse_int((*match)[1]).value_or(0) : 0; frames_.contains(id);) {
      const auto frame = frames_[id];
      if (const auto& place = locations_[frame.location]; is_users_file(place.file)) return place;
      // The first frame has no parent, which shows whether these are counted from 0 or 1.
      id = std::min(frame.parent - frames_.begin()->second.parent, id - 1);
    }
    return std::nullopt;
  }

  void note_integers(std::string_view operation, std::string_view shape, std::string_view operands) {
    static const Pattern integers(R"(\b[su]\d+\[)");
    const auto names = split(operands, ",");
    if (operation == "is-finite" ||
        (operation == "compare" && names.size() == 2 && trim(names[0]) == trim(names[1])))
      current_->tests_for_nan = true;
    if ((operation == "convert" || operation == "reduce" || operation == "sort") && integers.found_in(shape))
      current_->picks_integers = current_->picks_integers ||
                                 std::ranges::any_of(arrays_named(operands), is_floating, &XlaArray::type);
  }

  void note_library_call(std::string_view name, std::string_view operation, std::string_view operands,
                         std::string_view line) {
    static const Pattern primitive(R"re(op_name="(?:[^"]*/)?([^"/]*)")re");
    if (const auto place = operation == "custom-call" ? place_in(line) : std::nullopt) {
      const auto match = primitive.find(line);
      library_calls_[name] = {std::string(match ? (*match)[1] : ""), *place};
    }
    if (operation != "bitcast" && operation != "get-tuple-element") return;
    for (const auto& same : arrays_named(operands)) {
      if (same.library_call) library_calls_[name] = *same.library_call;
    }
  }

  void add_instruction(std::string_view line) {
    static const Pattern form(R"(^ +(?:ROOT )?%?([\w.-]+) = (\(.*?\)|\S+) ([a-z][\w-]*)\(([^)]*)\))");
    static const Pattern called(R"(\bcalls=%?([\w.-]+))");
    static const Pattern arithmetic(
        R"(add|subtract|multiply|divide|dot|reduce.*|convolution|log.*|exp.*|.*sqrt|power|convert)");
    const auto match = current_ ? form.find(line) : std::nullopt;
    if (!match) return;
    const auto operation = (*match)[3];
    const auto operands = (*match)[4];
    shapes_[(*match)[1]] = (*match)[2];
    if (operation == "constant" && (contains(operands, "inf") || contains(operands, "nan")))
      current_->has_mask = true;
    current_->computes = current_->computes || arithmetic.matches_whole(operation);
    if (operation != "fusion") {
      note_integers(operation, (*match)[2], operands);
      note_library_call((*match)[1], operation, operands, line);
      if (auto place = operation == "parameter" ? std::nullopt : place_in(line))
        current_->operations.push_back({std::string(operation), std::move(*place)});
      return;
    }
    const auto callee = called.find(line);
    auto fusion = computations_[callee ? (*callee)[1] : ""];
    // A fusion may lie within another.
    append(current_->operations, fusion.operations);
    current_->computes = current_->computes || fusion.computes;
    if (auto place = fusion.operations.empty() ? place_in(line) : std::nullopt)
      fusion.operations.push_back({"", std::move(*place)});
    fusion.results = xla_arrays((*match)[2]);
    fusion.operands = arrays_named(operands);
    std::string kernel((*match)[1]);
    std::ranges::replace_if(kernel, [](char letter) { return letter == '.' || letter == '-'; }, '_');
    fusions_[kernel] = std::move(fusion);
  }

  std::vector<XlaArray> arrays_named(std::string_view operands) {
    static const Pattern operand(R"(%([\w.-]+)(?:#(\d+))?)");
    return mapped(operand.find_all(operands), [&](const Match& match) {
      const auto arrays = xla_arrays(shapes_[match[1]]);
      const auto index = static_cast<std::size_t>(parse_int(match[2]).value_or(0));
      auto array = index < arrays.size() ? arrays[index] : XlaArray{};
      if (const auto call = library_calls_.find(match[1]); call != library_calls_.end())
        array.library_call = call->second;
      return array;
    });
  }

  std::string_view table_;
  std::map<int, std::string> files_;
  std::map<int, SourcePlace> locations_;
  std::map<int, Frame> frames_;
  std::map<std::string_view, XlaFusion> computations_;
  XlaFusion* current_ = nullptr;
  /// Of the current computation's instructions.
  std::map<std::string_view, std::string_view> shapes_;
  std::map<std::string_view, FusedOperation> library_calls_;
  std::map<std::string, XlaFusion> fusions_;
};

}  // namespace

std::map<std::string, XlaFusion> read_xla_module(std::string_view text) { return XlaReader().read(text); }

XlaDumps::XlaDumps(Path folder, Environment& environment) {
  const auto flags = environment.get("XLA_FLAGS");
  // Without a dash, it names a file of flags.
  if (contains(flags, "xla_dump_") || (!trim(flags).empty() && !trim(flags).starts_with('-'))) return;
  folder_ = std::move(folder);
  remove_tree(folder_);
  environment.append("XLA_FLAGS", "--xla_dump_to=" + folder_.string());
}

const XlaFusion* XlaDumps::take(const std::string& kernel, std::size_t arguments, std::uint64_t process) {
  if (folder_.empty() || kernel.starts_with("_Z")) return nullptr;
  for (const auto& file : glob_in(folder_, "*gpu_after_optimizations.txt")) {
    if (read_.contains(file)) continue;
    const auto text = read_file(file, largest_xla_module).value_or("}");
    // Another thread may still be writing it.
    if (!trim(text).ends_with('}')) continue;
    read_.insert(file);
    modules_.push_back(read_xla_module(text));
  }
  for (const auto& module : modules_ | std::views::reverse) {
    const auto found = module.find(kernel);
    const auto* fusion = found == module.end() ? nullptr : &found->second;
    if (fusion != nullptr && fusion->operands.size() + fusion->results.size() >= arguments &&
        taken_.emplace(fusion, process).second)
      return fusion;
  }
  return nullptr;
}

}  // namespace warpmend
