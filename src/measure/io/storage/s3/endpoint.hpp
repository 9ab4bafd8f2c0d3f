#pragma once

#include <string>

namespace gradex::measure {

/// Where a URL and the AWS_ variables point.
struct BucketAddress {
  std::string server;  ///< "https://host:port"
  std::string bucket;
  std::string prefix;  ///< Empty, or ending in a slash.
  std::string region;
};

/// Empty for a public bucket.
struct Credentials {
  std::string key_id;
  std::string secret;
  std::string session_token;
};

/// From s3://BUCKET/PREFIX, gs://BUCKET/PREFIX or http[s]://HOST/BUCKET/PREFIX. No complaint quotes
/// the URL or a variable's value.
BucketAddress locate_bucket(const std::string& url);
Credentials credentials_from_environment();

/// As Signature Version 4 wants it.
std::string percent_encoded(std::string_view text, bool keep_slashes = false);
/// Of a URL's path, or with `plus_is_space` of a listed key.
std::string percent_decoded(std::string_view text, bool plus_is_space);

}  // namespace gradex::measure
