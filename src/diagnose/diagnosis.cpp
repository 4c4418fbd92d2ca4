#include "diagnose/diagnosis.hpp"

#include "util/pattern.hpp"

namespace warpmend {

std::optional<HostVersion> HostVersion::parse(std::string_view text) {
  static const Pattern form(R"(^(gcc|g\+\+|clang|clang\+\+|msvc|nvhpc)[-@ ]?([\d.]+)$)");
  const auto lowered = lower(text);
  const auto match = form.find(lowered);
  const auto version = match ? Version::parse((*match)[2]) : std::nullopt;
  if (!version) return std::nullopt;
  const auto name = (*match)[1];
  if (name.starts_with('g')) return HostVersion{HostFamily::gcc, *version};
  if (name.starts_with("clang")) return HostVersion{HostFamily::clang, *version};
  if (name == "nvhpc") return HostVersion{HostFamily::nvhpc, *version};
  const int major = version->major_part();
  if (major / 100 == 19) return HostVersion{HostFamily::msvc, {19, major % 100}};
  if (major != 14 && major != 19) return std::nullopt;
  return HostVersion{HostFamily::msvc, {19, version->part(1)}};
}

}  // namespace warpmend
