#include "commands/trace/inductor_cache.hpp"

#include <algorithm>
#include <ranges>

#include "os/mapped_file.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

struct ListedNode {
  std::string_view name;
  /// "torch.ops.aten.mm.default"
  std::string_view target;
  SourcePlace place;
};
using Listing = std::vector<ListedNode>;

/// The comment above a paragraph of nodes is the line that made them. Other listings have no such comments.
Listing read_listing(std::string_view graphs) {
  static const Pattern comment(R"(^ *# File: (.*?):(\d+) in )");
  static const Pattern node(R"(^ *(\w+)(?:: "[^"]*")? = (torch\.ops\.[\w.]+)\()");
  Listing nodes;
  std::optional<SourcePlace> place;
  for (const auto line : lines_of(graphs)) {
    if (trim(line).empty()) place.reset();
    if (const auto match = comment.find(line))
      place = {std::string((*match)[1]), parse_int((*match)[2]).value_or(0)};
    if (const auto match = place ? node.find(line) : std::nullopt)
      nodes.push_back({(*match)[1], (*match)[2], *place});
  }
  return nodes;
}

Listing nodes_calling(const Listing& listing, std::string_view target) {
  Listing nodes;
  std::ranges::copy_if(listing, std::back_inserter(nodes),
                       [&](const ListedNode& node) { return node.target.starts_with(target); });
  return nodes;
}

/// Of the lines that hold `part`: how many there are, and how many come before line `number`.
std::pair<std::size_t, std::size_t> count_lines(std::string_view wrapper, std::string_view part, int number) {
  const auto lines = lines_of(wrapper);
  const auto holds_it = [&](std::string_view line) { return contains(line, part); };
  return {std::ranges::count_if(lines, holds_it),
          std::ranges::count_if(lines | std::views::take(std::max(number - 1, 0)), holds_it)};
}

FusedOperations operations_of_kernel(const GeneratedCall& call, const Listing& listing) {
  static const Pattern node(R"(%(\w+) :[^\n]*?= call_function\[target=(torch\.ops\.\w+\.(\w+)\.\w+)\])");
  const auto end = call.wrapper.find(format("\n{} = async_compile.", call.kernel));
  const auto start = end == std::string_view::npos ? end : call.wrapper.rfind("# Graph fragment:", end);
  if (start == std::string_view::npos) return {};
  const auto [calls, earlier_calls] = count_lines(call.wrapper, format("{}.run(", call.kernel), call.line);
  FusedOperations operations;
  for (const auto& match : node.find_all(call.wrapper.substr(start, end - start))) {
    const auto alike = nodes_calling(listing, match[2]);
    auto found = std::ranges::find(alike, match[1], &ListedNode::name);
    // Lines that need the same kernel share it, and it lists the nodes of the first.
    if (found == alike.begin() && alike.size() == calls) found += static_cast<std::ptrdiff_t>(earlier_calls);
    // A power of a whole number is a product.
    const auto name = match[2].ends_with("pow.Tensor_Scalar") ? "mul" : match[3];
    if (found != alike.end()) operations.push_back({std::string(name), found->place});
  }
  return operations;
}

/// A call to cuBLAS or the like does not name its node. But results are numbered in the graph's order,
/// however the calls were then scheduled.
FusedOperations operation_of_library_call(const GeneratedCall& call, const Listing& listing) {
  static const Pattern result_first(R"(^ *buf(\d+) = (?:extern_kernels|torch\.ops\.aten)\.(\w+)[.(])");
  static const Pattern result_last(
      R"(^ *extern_kernels\.(?:bias_)?(\w+)\(.*\bout=(?:reinterpret_tensor\()?buf(\d+))");
  std::map<std::string_view, std::map<int, int>> lines_by_result;
  std::string_view operation;
  int number = 0;
  for (const auto line : lines_of(call.wrapper)) {
    ++number;
    const auto first = result_first.find(line);
    const auto match = first ? first : result_last.find(line);
    if (!match) continue;
    const auto name = (*match)[first ? 2 : 1];
    lines_by_result[name][parse_int((*match)[first ? 1 : 2]).value_or(0)] = number;
    if (number == call.line) operation = name;
  }
  if (operation.empty()) return {};
  const auto nodes = nodes_calling(listing, format("torch.ops.aten.{}.", operation));
  const auto lines = lines_by_result[operation] | std::views::values;
  const auto index =
      static_cast<std::size_t>(std::distance(lines.begin(), std::ranges::find(lines, call.line)));
  if (nodes.size() != lines.size() || index == nodes.size()) return {};
  return {{std::string(operation), nodes[index].place}};
}

}  // namespace

FusedOperations operations_of_call(const GeneratedCall& call, std::string_view graphs) {
  const auto listing = read_listing(graphs);
  auto operations = operations_of_kernel(call, listing);
  if (operations.empty()) operations = operation_of_library_call(call, listing);
  std::erase_if(operations, [](const FusedOperation& each) { return !is_users_file(each.place.file); });
  return operations;
}

FusedOperations inductor_operations(const PythonStack& stack, const std::string& kernel) {
  static const Pattern generated(R"(/\w\w/c[a-z2-7]{51}\.py$)");
  const auto frame = std::ranges::find_if(
      stack.frames, [](const PythonFrame& each) { return generated.found_in(each.file); });
  if (frame == stack.frames.end()) return {};
  const Path file = frame->file;
  const auto wrapper = read_file(file, 256 * mebibyte).value_or("");
  const auto cache = file.parent_path().parent_path();
  auto entries = glob_in(cache, "aotautograd/*/*");
  append(entries, glob_in(cache, "fxgraph/*/*/*"));
  for (const auto& entry : entries) {
    const auto opened = MappedFile::open(entry);
    if (!opened || !contains(opened->bytes(), file.stem().native())) continue;
    if (auto found = operations_of_call({wrapper, frame->line, kernel}, opened->bytes()); !found.empty())
      return found;
  }
  return {};
}

FusedOperations operations_on_line(const FusedOperations& operations, std::string_view line) {
  FusedOperations found;
  for (const auto& operation : operations) {
    const auto& name = operation.name;
    const bool divides =
        (name == "div" || name == "reciprocal") && (contains(line, " / ") || contains(line, "div_rn("));
    if (divides || contains(line, format(".{}(", name)) || contains(line, format(".{}_rn(", name)) ||
        (name == "mul" && contains(line, " * ")))
      found.push_back(operation);
  }
  return found;
}

}  // namespace warpmend
