#include "catalog/catalog.hpp"

#include <algorithm>

#include "catalog/data_files.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

Arch arch_in(const DataTable& table, std::string_view key, std::string_view text) {
  const auto arch = Arch::parse(text);
  if (!arch) table.complain(key, format("`{}` is not an architecture such as sm_86", text));
  return arch.value_or(Arch{});
}

CudaRelease read_release(const DataTable& table) {
  CudaRelease release{
      .version = table.version("version"),
      .archs =
          mapped(split(table.text("archs")), [&](const auto& text) { return arch_in(table, "archs", text); }),
      .default_arch = arch_in(table, "default_arch", table.text("default_arch")),
      .max_gcc = table.number("max_gcc"),
      .max_clang = table.version("max_clang"),
      .min_msvc = table.number("min_msvc"),
      .max_msvc = table.number("max_msvc"),
      .max_cxx_standard = table.number("max_cxx_standard"),
      .linux_driver = table.version("linux_driver"),
      .windows_driver = table.version("windows_driver"),
      .least_linux_driver =
          table.version_if_any("least_linux_driver").value_or(table.version("linux_driver")),
      .least_windows_driver =
          table.version_if_any("least_windows_driver").value_or(table.version("windows_driver")),
      .ptx = table.version("ptx"),
      .installable = table.flag("installable"),
      .unverified = table.texts("unverified")};
  if (release.archs.empty()) table.complain("archs", "`archs` is empty");
  std::ranges::sort(release.archs);
  return release;
}

/// Runs of letters and runs of digits, so that "rtx3090" and "RTX 3090" are the same words.
Strings name_words(std::string_view name) {
  static const Pattern word("[a-z]+|[0-9]+");
  const auto lowered = lower(name);
  return mapped(word.find_all(lowered), [](const Match& match) { return std::string(match[0]); });
}

bool holds_in_order(const Strings& whole, const Strings& part) {
  return !std::ranges::search(whole, part).empty();
}

}  // namespace

std::string_view id_of(HostFamily family) {
  switch (family) {
    case HostFamily::gcc: return "gcc";
    case HostFamily::clang: return "clang";
    case HostFamily::msvc: return "msvc";
    case HostFamily::nvhpc: return "nvhpc";
  }
  unreachable();
}

std::string_view name_of(HostFamily family) {
  switch (family) {
    case HostFamily::gcc: return "GCC";
    case HostFamily::clang: return "Clang";
    case HostFamily::msvc: return "MSVC";
    case HostFamily::nvhpc: return "NVHPC";
  }
  unreachable();
}

bool CudaRelease::supports(Arch arch) const {
  const bool knows_suffix = arch.suffix == 0 ||
                            (arch.suffix == 'a' && arch.number >= 90 && version >= Version{12}) ||
                            (arch.suffix == 'f' && arch.number >= 100 && version >= Version{12, 9});
  return knows_suffix && has(archs, arch.plain());
}

Result<Catalog> Catalog::load(const DataFolders& folders) {
  Catalog catalog;
  const auto add_releases = [&](const DataTable& file) {
    for (const auto& table : file.tables("toolkit")) {
      auto release = read_release(table);
      std::erase_if(catalog.releases_, [&](const auto& old) { return old.version == release.version; });
      catalog.releases_.push_back(std::move(release));
    }
  };
  const auto add_gpus = [&](const DataTable& file) {
    for (const auto& table : file.tables("gpu")) {
      const auto arch = arch_in(table, "arch", table.text("arch"));
      for (const std::string_view key : {"examples", "products", "unverified"}) {
        for (const auto& name : table.texts(key)) catalog.gpus_.push_back({name, arch, key == "examples"});
      }
    }
  };
  const auto add_studios = [&](const DataTable& file) {
    for (const auto& table : file.tables("studio"))
      catalog.msvc_by_studio_[table.version("version")] = table.version("msvc");
  };
  if (auto loaded = load_data("visual-studio.toml", folders, add_studios); !loaded)
    return fail(loaded.error());
  if (auto loaded = load_data("toolkits.toml", folders, add_releases); !loaded) return fail(loaded.error());
  if (auto loaded = load_data("gpus.toml", folders, add_gpus); !loaded) return fail(loaded.error());
  std::ranges::sort(catalog.releases_, {}, &CudaRelease::version);
  return catalog;
}

const CudaRelease* Catalog::release(const Version& version) const {
  const auto found = std::ranges::find(releases_, version.release(), &CudaRelease::version);
  return found == releases_.end() ? nullptr : &*found;
}

const CudaRelease* Catalog::first_supporting(Arch arch) const {
  const auto found =
      std::ranges::find_if(releases_, [&](const auto& release) { return release.supports(arch); });
  return found == releases_.end() ? nullptr : &*found;
}

const CudaRelease* Catalog::last_supporting(Arch arch) const {
  const CudaRelease* last = nullptr;
  for (const auto& release : releases_) {
    if (release.supports(arch)) last = &release;
  }
  return last;
}

Result<Arch> Catalog::gpu_arch(std::string_view text) const {
  // A bare 750 or 980 is a GeForce, not compute capability 75.0.
  const auto written = Arch::parse(lower(trim(text)));
  if (written && written->number >= 20 && written->number < 200) return written->plain();

  const auto words = name_words(text);
  const GpuProduct* longest = nullptr;
  std::size_t longest_size = 0;
  Archs partly_named;
  for (const auto& product : gpus_) {
    const auto product_words = name_words(product.name);
    if (holds_in_order(words, product_words) && product_words.size() >= longest_size) {
      longest = &product;
      longest_size = product_words.size();
    } else if (!words.empty() && holds_in_order(product_words, words)) {
      add_unique(partly_named, product.arch);
    }
  }
  if (longest) return longest->arch;
  if (partly_named.size() == 1) return partly_named.front();
  return fail(
      format("{} GPU \"{}\": give its full name, or its compute capability such as sm_86 "
             "(nvidia-smi --query-gpu=compute_cap --format=csv prints it)",
             partly_named.empty() ? "unknown" : "more than one kind of", text));
}

std::optional<Version> Catalog::msvc_of(const Version& visual_studio) const {
  std::optional<Version> found;
  for (const auto& [studio, msvc] : msvc_by_studio_) {
    if (studio.major_part() == visual_studio.major_part() && studio.part(1) <= visual_studio.part(1))
      found = msvc;
  }
  return found;
}

}  // namespace warpmend
