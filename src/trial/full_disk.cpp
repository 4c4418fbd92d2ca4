#include "trial/full_disk.hpp"

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {

std::string full_disk_line(std::string_view log) {
  static const Pattern complaint("(?m)^.*(?:No space left on device|Disk quota exceeded).*");
  const auto match = complaint.find(log);
  return match ? shortened(trim(match->front()), 240) : "";
}

}  // namespace warpmend
