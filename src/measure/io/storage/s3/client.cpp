#include "measure/io/storage/s3/client.hpp"

#include <curl/curl.h>
#include <pugixml.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "measure/io/storage/thread_pool.hpp"
#include "topology/host/host.hpp"

namespace gradex::measure {
namespace {

constexpr int most_attempts = 5;
constexpr Seconds first_backoff{0.1};
constexpr std::size_t longest_text = 16 * MiB;
/// Stands for a failure below HTTP that no other attempt would mend.
constexpr long hopeless = -1;

struct Transfer {
  CURL* curl;
  std::span<std::byte> room;
  Bytes unsent;
  S3Answer answer;
};

std::size_t receive_body(char* data, std::size_t /*one*/, std::size_t count, void* state) {
  auto& [curl, room, unsent, answer] = *static_cast<Transfer*>(state);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  if (room.empty() || answer.status != 200) {
    answer.text.append(data, count);
    return answer.text.size() > longest_text ? 0 : count;
  }
  const std::size_t offset = std::exchange(answer.bytes, answer.bytes + count);
  if (answer.bytes > room.size()) return 0;
  std::memcpy(room.data() + offset, data, count);
  return count;
}

std::size_t send_body(char* data, std::size_t /*one*/, std::size_t count, void* state) {
  Bytes& unsent = static_cast<Transfer*>(state)->unsent;
  count = std::min(count, unsent.size());
  if (count > 0) std::memcpy(data, unsent.data(), count);
  unsent = unsent.subspan(count);
  return count;
}

std::string raw_error_code(const std::string& text) {
  pugi::xml_document document;
  document.load_buffer(text.data(), text.size());
  return document.child("Error").child_value("Code");
}

/// Only the code: the rest of an error may repeat the request's credentials.
std::string error_code_in(const std::string& text) {
  const std::string code = raw_error_code(text);
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  return code.size() < 40 && std::all_of(code.begin(), code.end(), is_letter) ? code : "";
}

bool is_retryable(const S3Answer& answer) {
  // The standard retry mode of AWS's SDKs treats these as transient or as throttling, whatever the
  // HTTP status. S3 sends RequestTimeout with status 400.
  static const std::set<std::string> codes{"BandwidthLimitExceeded",
                                           "EC2ThrottledException",
                                           "LimitExceededException",
                                           "PriorRequestNotComplete",
                                           "ProvisionedThroughputExceededException",
                                           "RequestLimitExceeded",
                                           "RequestThrottled",
                                           "RequestThrottledException",
                                           "RequestTimeout",
                                           "RequestTimeoutException",
                                           "SlowDown",
                                           "ThrottledException",
                                           "Throttling",
                                           "ThrottlingException",
                                           "TooManyRequestsException",
                                           "TransactionInProgressException"};
  const long status = answer.status;
  return status == 0 || status == 408 || status == 429 ||
         (status >= 500 && status != 501 && status != 507) ||
         (status >= 300 && codes.contains(raw_error_code(answer.text)));
}

}  // namespace

S3Client::S3Client(BucketAddress address, Throttle& throttle, Seconds stall)
    : address_{std::move(address)},
      throttle_{throttle},
      // All attempts together end before the job's own timeout does.
      stall_seconds_{std::lround(std::ceil(stall.count() / (most_attempts + 3)))} {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) fail<Error>("cannot start libcurl: {}", curl_easy_strerror(started));
}

S3Client::Connection S3Client::connect() const {
  if (const std::scoped_lock lock{mutex_}; !idle_.empty()) {
    Connection connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  Connection connection{curl_easy_init(), curl_easy_cleanup};
  CURL* curl = connection.get();
  if (!curl) fail<Error>("cannot start libcurl");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, static_cast<long>(512 * KiB));
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds_);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds_);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive_body);
  curl_easy_setopt(curl, CURLOPT_READFUNCTION, send_body);
  if (const auto bundle = topology::environment("AWS_CA_BUNDLE"))
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle->c_str());
  if (!credentials_.key_id.empty()) {
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, ("aws:amz:" + address_.region + ":s3").c_str());
    curl_easy_setopt(curl, CURLOPT_USERNAME, credentials_.key_id.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, credentials_.secret.c_str());
  }
  return connection;
}

S3Answer S3Client::attempt(void* curl, const S3Request& request) const {
  std::string url = fmt::format("{}/{}/{}", address_.server, percent_encoded(address_.bucket),
                                percent_encoded(request.key, true));
  char separator = '?';
  for (const auto& [name, value] : request.query)
    url += std::exchange(separator, '&') + name + '=' + percent_encoded(value);

  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{
      curl_slist_append(nullptr, "x-amz-content-sha256: UNSIGNED-PAYLOAD"), curl_slist_free_all};
  if (!credentials_.session_token.empty())
    curl_slist_append(headers.get(),
                      ("x-amz-security-token: " + credentials_.session_token).c_str());

  Transfer transfer{curl, request.room, request.body};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_UPLOAD, std::string_view{request.method} == "PUT" ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  curl_easy_setopt(curl, CURLOPT_READDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  const CURLcode outcome = curl_easy_perform(curl);

  S3Answer& answer = transfer.answer;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  if (outcome != CURLE_OK && answer.bytes <= request.room.size()) {
    const bool lasting = outcome == CURLE_URL_MALFORMAT || outcome == CURLE_SSL_CACERT_BADFILE ||
                         outcome == CURLE_PEER_FAILED_VERIFICATION;
    answer.status = lasting ? hopeless : 0;
    answer.failure =
        fmt::format("no whole answer from {}: {}", address_.server, curl_easy_strerror(outcome));
  } else if (answer.status / 100 != 2) {
    answer.failure = explain(answer);
  }
  return std::move(answer);
}

std::string S3Client::explain(const S3Answer& answer) const {
  const std::string code = error_code_in(answer.text);
  std::string advice;
  if (answer.status / 100 == 3 || code == "AuthorizationHeaderMalformed") {
    advice = "; set AWS_REGION to the bucket's region";
  } else if (code == "NoSuchBucket") {
    advice = "; create the bucket first";
  } else if (code == "RequestTimeTooSkewed") {
    advice = "; set this host's clock";
  } else if (answer.status == 401 || answer.status == 403 || code.ends_with("Token")) {
    advice = credentials_.key_id.empty()
                 ? "; no credentials are set, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                 : "; the credentials are wrong or may not do this, so check AWS_ACCESS_KEY_ID, "
                   "AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN";
  } else if (answer.status == 507) {
    advice = "; the store is full";
  }
  return fmt::format("the server answered {}{}{}{}", answer.status, code.empty() ? "" : " ", code,
                     advice);
}

S3Answer S3Client::send(const S3Request& request) const {
  Connection connection = connect();
  S3Answer answer = attempt(connection.get(), request);
  for (int made = 1; made < most_attempts && is_retryable(answer); ++made) {
    // Readers that failed together should not come back together.
    const double spread = 0.5 + Random(Clock::now().time_since_epoch().count()).fraction();
    pause_for(first_backoff * (1 << (made - 1)) * spread);
    throttle_.count_retry();
    answer = attempt(connection.get(), request);
  }
  if (is_retryable(answer)) answer.failure += fmt::format(" ({} attempts)", most_attempts);
  const std::scoped_lock lock{mutex_};
  idle_.push_back(std::move(connection));
  return answer;
}

}  // namespace gradex::measure
