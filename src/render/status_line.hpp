#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "util/clock.hpp"
#include "util/progress.hpp"

namespace warpmend {

/// Progress on standard error: on a terminal, one line that is redrawn and finally erased; elsewhere nothing.
/// When verbose, every step and all that children print.
class StatusLine final : public Progress {
 public:
  explicit StatusLine(bool verbose);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() override { erase(); }

  void step(std::string_view activity) override;
  void child_output(std::string_view bytes) override;
  void count_compiles(std::size_t count) override;
  void tick() override;
  bool ask(std::string_view question) override;
  void erase();

 private:
  void draw();

  std::mutex mutex_;
  bool verbose_;
  std::optional<int> width_;
  Stopwatch running_;
  Stopwatch since_drawn_;
  std::string activity_;
  std::size_t compiles_ = 0;
  std::string last_line_;
  std::string partial_line_;
};

}  // namespace warpmend
