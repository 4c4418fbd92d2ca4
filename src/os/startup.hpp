#pragma once

namespace warpmend {

/// Makes a limit on file size, and a standard stream that was closed, show as a write that fails. Call before
/// any file is opened.
void prepare_own_process();

}  // namespace warpmend
