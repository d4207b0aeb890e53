// Writes what model/result/storage.hpp declares as JSON.
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "controller/model/result/storage.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

class JsonWriter : public Storage {
 public:
  explicit JsonWriter(Json& document) : Storage(false), path_{&document} {}

  void enter(Step step) override {
    path_.push_back(std::visit([&](auto next) { return &here()[next]; }, step));
  }
  void leave() override { path_.pop_back(); }
  void leaf(Leaf value) override {
    std::visit([&](auto* pointer) { write(*pointer); }, value);
  }
  bool has_value(bool to_write) override { return to_write; }
  std::size_t list_size(std::size_t to_write) override {
    here() = Json::array();
    return to_write;
  }
  void require(bool /*condition*/, std::string_view /*expected*/) override {}

 private:
  Json& here() { return *path_.back(); }
  void write(const Fault& fault) { here() = fault_json(fault); }
  void write(const auto& scalar) { here() = scalar; }

  std::vector<Json*> path_;
};

/// store() also serves for reading, and so needs a value that it may change. This gives it a copy.
template <typename T>
Json json_of(T value, double dilation = 1) {
  return stored_json([&](Storage& at) {
    at.environment.dilation = dilation;
    store(at, value);
  });
}

}  // namespace

Json stored_json(const std::function<void(Storage&)>& store_value) {
  Json document;
  JsonWriter writer(document);
  store_value(writer);
  return document;
}

Json findings_json(const std::vector<Finding>& findings) { return json_of(findings); }

Json health_json(const Health& health) { return json_of(health); }

Json links_json(const std::vector<LinkCounters>& links, double dilation) {
  return json_of(links, dilation);
}

// In indented JSON, only a list inside a list opens with a line that is nothing but "[".
std::string to_text_with_rows(const Json& document) {
  std::string text;
  int open_lists = 0;
  for (const std::string& line : split(to_text(document), '\n')) {
    const std::string_view content = trim(line);
    text += open_lists > 0 ? content : std::string_view(line);
    open_lists += content == "[" ? 1 : open_lists > 0 && content.starts_with(']') ? -1 : 0;
    text += open_lists > 0 ? "" : "\n";
  }
  return text;
}

std::string result_json(const Result& result) { return to_text_with_rows(json_of(result)); }

}  // namespace railyard
