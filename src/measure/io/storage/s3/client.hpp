#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "measure/io/storage/buffer.hpp"
#include "measure/io/storage/s3/endpoint.hpp"
#include "measure/io/storage/throttle.hpp"

namespace gradex::measure {

struct S3Request {
  const char* method;
  std::string key;  ///< Within the bucket.
  /// In order, as the signature needs it and libcurl before 8.3 does not make it.
  std::map<std::string, std::string> query;
  Bytes body;
  std::span<std::byte> room;  ///< For the answer, which otherwise comes as text.
};

struct S3Answer {
  long status = 0;
  std::size_t bytes = 0;  ///< Above the room if it did not fit.
  std::string text;
  std::string failure;  ///< For people, and empty on success. Never the server's own words.
};

/// Signed requests over connections that are kept open. Any thread may call it.
class S3Client {
 public:
  S3Client(BucketAddress address, Throttle& throttle, Seconds stall);

  const BucketAddress& address() const { return address_; }

  /// Tries again, a few times, after what may pass.
  S3Answer send(const S3Request& request) const;

 private:
  using Connection = std::unique_ptr<void, void (*)(void*)>;

  Connection connect() const;
  S3Answer attempt(void* curl, const S3Request& request) const;
  std::string explain(const S3Answer& answer) const;

  BucketAddress address_;
  Credentials credentials_ = credentials_from_environment();
  Throttle& throttle_;
  long stall_seconds_;
  mutable std::mutex mutex_;
  mutable std::vector<Connection> idle_;
};

}  // namespace gradex::measure
