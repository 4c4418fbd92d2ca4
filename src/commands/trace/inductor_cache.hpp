// torch.compile launches its kernels from generated Python. Above each kernel, that file lists the nodes of
// the graph that went into it, and the compiler's cache has the graph with the user's line for each node.
#pragma once

#include "commands/trace/fused_operations.hpp"
#include "commands/trace/process_record.hpp"

namespace warpmend {

struct GeneratedCall {
  /// The generated file's text, and the line of it that launched the kernel.
  std::string_view wrapper;
  int line = 0;
  std::string_view kernel;
};

/// `graphs` is any bytes that hold the graph's listing.
FusedOperations operations_of_call(const GeneratedCall& call, std::string_view graphs);

/// Empty unless generated code launched the kernel, and its graph is in the cache.
FusedOperations inductor_operations(const PythonStack& stack, const std::string& kernel);

/// Of `operations`, those that a line of a generated kernel can stand for.
FusedOperations operations_on_line(const FusedOperations& operations, std::string_view line);

}  // namespace warpmend
