#include "measure/io/storage/s3/bucket.hpp"

#include <pugixml.hpp>

#include <sstream>

#include "core/errors.hpp"
#include "measure/io/storage/s3/client.hpp"

namespace gradex::measure {
namespace {

/// A store may send pages with nothing but a token, as over a stretch of deleted keys.
constexpr int most_empty_pages = 1000;

class Bucket final : public Store {
 public:
  Bucket(const std::string& url, Throttle& throttle, Seconds stall)
      : Store{url, throttle}, client_{locate_bucket(url), throttle, stall} {}

  std::string_view kind() const override { return "object-store"; }
  std::string_view page_cache() const override { return "none"; }
  std::string bucket() const override {
    return client_.address().server + "/" + client_.address().bucket;
  }

 private:
  std::string in_bucket(const std::string& key) const { return client_.address().prefix + key; }

  S3Answer send(std::string_view verb, const std::string& key, const S3Request& request) const {
    S3Answer answer = client_.send(request);
    if (answer.status == 404 && verb == "read") fail<Error>("{} is missing", name(key));
    if (!answer.failure.empty() && !(answer.status == 404 && verb == "remove"))
      fail<Error>("cannot {} {}: {}", verb, name(key), answer.failure);
    return answer;
  }

  Page list(const std::string& prefix, const KeyRange& range) const {
    S3Request request{"GET",
                      "",
                      {{"encoding-type", "url"},
                       {"list-type", "2"},
                       {"max-keys", std::to_string(keys_per_page)},
                       {"prefix", in_bucket(prefix)}}};
    if (!range.token.empty()) {
      request.query["continuation-token"] = range.token;
    } else if (!range.after.empty()) {
      request.query["start-after"] = in_bucket(range.after);
    }
    const std::string text = send("list", prefix, request).text;
    pugi::xml_document document;
    const bool parsed = document.load_buffer(text.data(), text.size());
    const pugi::xml_node result = document.child("ListBucketResult");
    if (!parsed || !result)
      fail<Error>("cannot list {}: the answer is no S3 listing", name(prefix));

    Page page{{},
              result.child("IsTruncated").text().as_bool(),
              result.child_value("NextContinuationToken")};
    const bool encoded = std::string_view{result.child_value("EncodingType")} == "url";
    for (const pugi::xml_node entry : result.children("Contents")) {
      std::string key = entry.child_value("Key");
      if (encoded) key = percent_decoded(key, true);
      if (!key.starts_with(in_bucket(prefix)))
        fail<Error>("cannot list {}: the store sends keys from outside it", name(prefix));
      key.erase(0, client_.address().prefix.size());
      page.objects.push_back({std::move(key), entry.child("Size").text().as_ullong()});
    }
    return page;
  }

  Pager open_listing(const std::string& prefix) const override {
    return [this, prefix](const KeyRange& range) {
      Page page = list(prefix, range);
      for (int empty = 1; page.more && page.objects.empty(); ++empty) {
        if (page.token.empty() || empty == most_empty_pages)
          fail<Error>("cannot list {}: the store promises more keys and sends none", name(prefix));
        page = list(prefix, {.token = page.token});
      }
      return page;
    };
  }

  std::size_t get(const std::string& key, std::span<std::byte> room) const override {
    return send("read", key, {.method = "GET", .key = in_bucket(key), .room = room}).bytes;
  }

  void put(const std::string& key, Bytes bytes, Durability /*always_at_once*/) override {
    send("write", key, {.method = "PUT", .key = in_bucket(key), .body = bytes});
  }

  void erase(const std::string& key) override { send("remove", key, {"DELETE", in_bucket(key)}); }

  void join(const std::string& target, const Store& from,
            std::span<const Object> sources) override {
    pugi::xml_document document;
    pugi::xml_node components = document.append_child("ComposeRequest");
    for (const Object& source : sources) {
      components.append_child("Component").append_child("Name").text() =
          dynamic_cast<const Bucket&>(from).in_bucket(source.key).c_str();
    }
    std::ostringstream body;
    document.save(body, "", pugi::format_raw);
    send("compose", target, {"PUT", in_bucket(target), {{"compose", ""}}, as_bytes(body.view())});
  }

  S3Client client_;
};

}  // namespace

std::unique_ptr<Store> open_bucket(const std::string& url, Throttle& throttle, Seconds stall) {
  return std::make_unique<Bucket>(url, throttle, stall);
}

}  // namespace gradex::measure
