#include "commands/trace/tracer_messages.hpp"

#include <charconv>

#include "util/lists.hpp"

namespace warpmend {
namespace {

/// A field that is missing is empty, or 0.
class MessageFields {
 public:
  explicit MessageFields(std::string_view text) : rest_(text) {}

  bool remain() const { return !rest_.empty(); }

  std::string text() {
    const auto field = rest_.substr(0, rest_.find('\0'));
    rest_.remove_prefix(std::min(field.size() + 1, rest_.size()));
    return std::string(field);
  }

  template <typename Number = std::uint64_t>
  Number number() {
    const auto field = text();
    Number value = 0;
    std::from_chars(field.data(), field.data() + field.size(), value);
    return value;
  }

 private:
  std::string_view rest_;
};

std::optional<KernelParameters> read_parameters(MessageFields& fields) {
  if (fields.text().empty()) return std::nullopt;
  KernelParameters parameters;
  while (fields.remain() && parameters.size() < 8192)
    parameters.push_back({fields.number<std::uint16_t>(), fields.number<std::uint16_t>()});
  return parameters;
}

std::string take_kernel(MessageFields fields, ProcessRecord& record, CodeShelf& shelf,
                        const WatchChoices& choices) {
  const auto id = fields.number<std::uint32_t>();
  const auto symbol = fields.text();
  const Arch gpu{fields.number<int>()};
  CodeOrigin origin{.kind = static_cast<wire::CodeKind>(fields.number<std::uint8_t>()), .gpu = gpu};
  const auto address = fields.number();
  origin.file = fields.text();
  if (const auto* library = origin.kind == wire::CodeKind::in_file ? nullptr : record.library_at(address)) {
    origin.file = library->file;
    origin.address = address - library->base;
  }
  const auto parameters = read_parameters(fields);
  const auto& plan = record.kernels[id] =
      plan_kernel(symbol, parameters, shelf.find(origin, symbol, !parameters), choices);
  if (!plan.gap.empty()) add_unique(record.gaps[plan.gap], symbol);
  if (plan.watched && plan.gap.empty() && !plan.code.ptx)
    add_unique(record.gaps[wire::stored_pointers_gap], symbol);
  return plan.encoded();
}

}  // namespace

std::optional<std::string> take_message(std::string_view message, ProcessRecord& record, CodeShelf& shelf,
                                        const WatchChoices& choices) {
  if (message.empty()) return std::nullopt;
  MessageFields fields(message.substr(1));
  switch (static_cast<wire::Message>(message.front())) {
    case wire::Message::hello: record.id = fields.number(); return "!";
    case wire::Message::kernel: return take_kernel(fields, record, shelf, choices);
    case wire::Message::library: {
      auto& library =
          record.libraries.emplace_back(LoadedLibrary{{}, fields.number(), fields.number(), fields.number()});
      library.file = fields.text();
      break;
    }
    case wire::Message::site: {
      auto& site = record.sites[fields.number<std::uint32_t>()];
      site.function = fields.text();
      while (fields.remain()) site.return_addresses.push_back(fields.number());
      break;
    }
    case wire::Message::error:
      record.errors.push_back({fields.text(), fields.number<int>(), fields.number<std::uint32_t>(),
                               fields.number(), fields.text(), fields.text(), fields.text()});
      break;
    case wire::Message::gap: {
      auto& symbols = record.gaps[fields.text()];
      if (auto symbol = fields.text(); !symbol.empty()) add_unique(symbols, std::move(symbol));
      break;
    }
    case wire::Message::unwritten:
      record.unwritten.push_back(
          {fields.number<std::uint32_t>(), fields.number(), fields.number(), fields.number()});
      break;
    case wire::Message::exiting: record.reached_exit = true; break;
  }
  return std::nullopt;
}

}  // namespace warpmend
