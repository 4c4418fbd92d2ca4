#pragma once

#include <vector>

#include "port/code/compiled_code.hpp"

namespace warpmend {

/// The functions that the first `size` tokens define, in order.
std::vector<CodeDefinition> functions_in(const CompiledCode& code, std::size_t size);

/// Past the template arguments that begin at `index`; `index` itself if none do.
std::size_t after_template_arguments(const CompiledCode& code, std::size_t index);

/// Each parameter's tokens.
std::vector<TokenRange> parameters_of(const CompiledCode& code, const CodeDefinition& function);

}  // namespace warpmend
