#pragma once

#include "edit/patch.hpp"
#include "port/methods/methods.hpp"

namespace warpmend {

/// Finds the includes of the port's headers that are no longer found.
void note_missing_headers(const Port& port, const Survey& survey, PortedFiles& files);

/// Gives each file the headers that its changes need, and returns the helpers among them. `earlier` has those
/// that an earlier round of ports added.
EditedFiles add_includes(const PortBook& book, PortedFiles& files, const EditedFiles& earlier);

}  // namespace warpmend
