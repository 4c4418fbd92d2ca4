#pragma once

#include <string>
#include <vector>

#include "binary/formats/binary_file.hpp"
#include "binary/verdict/file_report.hpp"
#include "binary/verdict/requirements.hpp"

namespace warpmend {

/// What to ask of each file.
struct Questions {
  Archs gpus;
  /// `gpus` are only examples of their generations, so that failing on one is no finding.
  bool is_survey = false;
  TargetDriver driver;
  std::vector<Requirement> requirements;
  bool kernels = false;
  bool lint = false;
  bool dependencies = false;
};

/// Answers all but the question about dependencies, which needs the file's neighbours.
FileReport inspect_file(const std::string& path, const BinaryFile& file, const Questions& questions,
                        const Catalog& catalog);

}  // namespace warpmend
