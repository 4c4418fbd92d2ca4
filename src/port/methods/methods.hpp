#pragma once

#include <deque>

#include "port/ported_file.hpp"

namespace warpmend {

using PortedFiles = std::deque<PortedFile>;

/// Makes a port's rewrites and guards, and notes what it only finds.
void port_by_patterns(const Port& port, const Survey& survey, PortedFiles& files);
/// Gives __shfl, __ballot and their kin, in C++ and in PTX, the mask of the lanes that take part.
void port_warp_calls(const Port& port, PortedFiles& files);
/// Moves what a kernel does after cudaDeviceSynchronize into a tail launch.
void port_device_waits(const Port& port, PortedFiles& files);
/// Marks each texture or surface reference, so that the helper's class of the same name can stand in.
void port_texture_references(const Port& port, PortedFiles& files);
/// Ends with `return 0;` each function that should return a number and never does.
void port_missing_returns(const Port& port, PortedFiles& files);

/// Whether nothing that the file's compiles read declares the name.
bool is_undeclared(std::string_view name, const PortedFile& file, const Survey& survey,
                   const PortedFiles& files);

}  // namespace warpmend
