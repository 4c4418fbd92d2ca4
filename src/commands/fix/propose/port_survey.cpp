#include "commands/fix/propose/port_survey.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_files = 2000;

/// Comments become spaces, so that positions and lines stay as they are. Strings stay: they may hold PTX.
std::string without_comments(std::string_view source) {
  static const Pattern token(R"re("(?:\\.|[^"\\\n])*"|//.*|(?s:/\*.*?(?:\*/|\z)))re");
  return token.replace(source, [](const Match& match) {
    std::string text(match[0]);
    if (!text.starts_with('"')) std::ranges::replace_if(text, [](char c) { return c != '\n'; }, ' ');
    return text;
  });
}

/// For each byte, whether it lies in the body of a __global__ or __device__ function.
std::vector<bool> device_code_in(std::string_view code) {
  std::vector<bool> on_device(code.size());
  std::vector<bool> open_blocks{false};
  std::size_t heading = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '{') {
      const auto text = code.substr(heading, at - heading);
      open_blocks.push_back(open_blocks.back() || contains(text, "__global__") ||
                            contains(text, "__device__"));
    }
    if (code[at] == '}' && open_blocks.size() > 1) open_blocks.pop_back();
    if (code[at] == '{' || code[at] == '}' || code[at] == ';') heading = at + 1;
    on_device[at] = open_blocks.back();
  }
  return on_device;
}

}  // namespace

std::vector<PortItem> removed_apis_in(std::string_view source, const std::string& file_name,
                                      const ApiTable& apis, const Version& cuda) {
  static const Pattern use(
      R"(\b(?:(texture|surface)\s*<|((?:cu[a-zA-Z]|nv[a-zA-Z]|thrust::|__)[\w:]*)\s*[(<]|((?:shfl|vote)\.[a-z]+)))");
  const auto code = without_comments(source);
  const auto on_device = device_code_in(code);
  std::vector<PortItem> items;
  for (const auto& match : use.find_all(code)) {
    const auto before = std::string_view(code).substr(0, match[0].data() - code.data());
    auto name = format("{}{}{}", match[1], match[2], match[3]);
    if (name == "cudaDeviceSynchronize" && on_device[before.size()]) name.insert(0, "device-side ");
    if (has(mapped(items, &PortItem::name), name)) continue;
    auto known = apis.about(replace_all(name, " ", "-"));
    if (known["replacement"].empty() || cuda < Version::parse(known["removed"]).value_or(Version())) continue;
    items.push_back(
        {name, known["replacement"], format("{}:{}", file_name, std::ranges::count(before, '\n') + 1)});
  }
  return items;
}

std::vector<PortItem> survey_port(const Project& project, const ApiTable& apis, const Version& cuda) {
  std::vector<PortItem> items;
  std::size_t files_read = 0;
  for (const auto& file : project.inventory.files) {
    const bool is_code =
        is_source_file_name(file.native()) || has(Strings{".h", ".hpp", ".cuh", ".inl"}, file.extension());
    // A bundled copy of CUB or Thrust names the old APIs behind checks of the version.
    const bool is_bundled =
        std::ranges::any_of(file.lexically_relative(project.folder), [](const Path& part) {
          return has(Strings{"cub", "thrust", "cutlass", "third_party", "3rdparty", "external"}, part);
        });
    const bool is_near = std::ranges::any_of(project.active_folders,
                                             [&](const Path& folder) { return is_within(file, folder); });
    if (!is_code || is_bundled || !is_near || ++files_read > most_files) continue;
    for (auto& item :
         removed_apis_in(read_start(file, mebibyte), file.lexically_relative(project.folder), apis, cuda)) {
      if (!has(mapped(items, &PortItem::name), item.name)) items.push_back(std::move(item));
    }
  }
  return items;
}

}  // namespace warpmend
