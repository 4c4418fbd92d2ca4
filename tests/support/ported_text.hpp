#pragma once

#include "port/porter.hpp"
#include "util/format.hpp"

namespace warpmend {

/// Ports one file as CUDA 13 would need for sm_90, as if the preprocessor had passed on each of its lines.
inline PortedCode ported_text(std::string_view source, std::string_view messages = "") {
  static const auto book = PortBook::load({}).value();
  static ApiTable apis;
  [[maybe_unused]] static const auto loaded = apis.load({});
  Survey survey(
      [&](const Path& file) { return file == "/a.cu" ? std::optional(std::string(source)) : std::nullopt; },
      macros_to_survey(book));
  std::string preprocessed =
      "#define CUDART_VERSION 13000\n#define __CUDACC__ 1\n#define __CUDA_ARCH__ 900\n#define __GNUC__ 12\n"
      "#define __cplusplus 201703L\nint cudaDeviceSynchronize();\n# 1 \"a.cu\"\n";
  for (std::size_t line = 0; line < lines_of(source).size(); ++line) preprocessed += "code\n";
  survey.add_unit({preprocessed, "/", true});
  survey.add_messages(messages, "/");
  return port_code(book, apis, survey, {});
}

}  // namespace warpmend
