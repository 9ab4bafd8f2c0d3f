#include "measure/io/storage/s3/endpoint.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "topology/host/host.hpp"

namespace gradex::measure {
namespace {

/// The first of these variables that is set to something.
std::string aws_setting(std::initializer_list<const char*> names, std::string fallback = {}) {
  for (const char* name : names) {
    std::string value{trim(topology::environment(name).value_or(""))};
    if (std::any_of(value.begin(), value.end(), [](unsigned char c) { return c <= ' '; }))
      fail("${} holds a space or a line break; set it anew", name);
    if (!value.empty()) return value;
  }
  return fallback;
}

void refuse_secrets_in(std::string_view url, std::string_view what) {
  const std::size_t path = url.find('/', url.find("://") + 3);
  const bool has_user = url.substr(0, path).find('@') != npos ||
                        (url.find('@') != npos && url.find(':', url.find("://") + 3) < path);
  if (has_user || url.find_first_of("?#") != npos) {
    fail(
        "{} has a user, password or query, which would be recorded; give credentials in "
        "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        what);
  }
}

/// Removes and returns what stands before the first slash.
std::string take_segment(std::string& path) {
  std::string segment = path.substr(0, path.find('/'));
  path.erase(0, segment.size() + 1);
  return segment;
}

std::string server_for(const std::string& scheme, const std::string& region) {
  std::string server = aws_setting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"},
                                   scheme == "gs" ? "https://storage.googleapis.com"
                                                  : "https://s3." + region + ".amazonaws.com");
  if (!lower(server).starts_with("http://") && !lower(server).starts_with("https://"))
    fail("$AWS_ENDPOINT_URL must start with http:// or https://");
  refuse_secrets_in(server, "$AWS_ENDPOINT_URL");
  return server.erase(server.find_last_not_of('/') + 1);
}

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

}  // namespace

BucketAddress locate_bucket(const std::string& url) {
  refuse_secrets_in(url, "the URL");
  const std::string scheme = lower(url.substr(0, url.find("://")));
  std::string rest = url.substr(scheme.size() + 3);
  BucketAddress address{.region = aws_setting({"AWS_REGION", "AWS_DEFAULT_REGION"}, "us-east-1")};
  if (scheme == "s3" || scheme == "gs") {
    address.server = server_for(scheme, address.region);
  } else if (scheme == "http" || scheme == "https") {
    address.server = scheme + "://" + take_segment(rest);
    rest = percent_decoded(rest, false);
  }
  address.bucket = take_segment(rest);
  if (address.server.empty() || address.server.ends_with('/') || address.bucket.empty())
    fail("write the URL like s3://BUCKET/PREFIX, gs://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX");
  address.prefix = rest.empty() || rest.ends_with('/') ? rest : rest + '/';
  return address;
}

Credentials credentials_from_environment() {
  Credentials found{aws_setting({"AWS_ACCESS_KEY_ID"}), aws_setting({"AWS_SECRET_ACCESS_KEY"}),
                    aws_setting({"AWS_SESSION_TOKEN"})};
  if (found.key_id.empty() != found.secret.empty())
    fail("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither for a public bucket");
  return found;
}

std::string percent_encoded(std::string_view text, bool keep_slashes) {
  if (text.empty()) return {};
  if (const auto slash = text.find('/'); keep_slashes && slash != npos)
    return percent_encoded(text.substr(0, slash)) + '/' +
           percent_encoded(text.substr(slash + 1), true);
  return CurlText{curl_easy_escape(nullptr, text.data(), narrow<int>(text.size())), curl_free}
      .get();
}

std::string percent_decoded(std::string_view text, bool plus_is_space) {
  std::string spaced{text};
  if (plus_is_space) std::replace(spaced.begin(), spaced.end(), '+', ' ');
  return CurlText{curl_easy_unescape(nullptr, spaced.c_str(), 0, nullptr), curl_free}.get();
}

}  // namespace gradex::measure
