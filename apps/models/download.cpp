#include "apps/models/download.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <nettle/sha2.h>

#include <array>
#include <memory>

#include "graph/error.hpp"
#include "graph/version.hpp"
#include "nodes/neural/shared_library.hpp"

namespace earmark::models {
namespace {

/// Linking libcurl and the thirty libraries behind it would slow every command's start.
struct Curl {
  neural::SharedLibrary library{"libcurl.so.4"};
  EARMARK_IMPORT(curl_easy_init);
  EARMARK_IMPORT(curl_easy_setopt);
  EARMARK_IMPORT(curl_easy_perform);
  EARMARK_IMPORT(curl_easy_strerror);
  EARMARK_IMPORT(curl_easy_cleanup);
};

struct Transfer {
  std::size_t most_bytes;
  const std::function<void(std::size_t)>& on_progress;
  std::string body;
};

std::size_t receive(const char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
  if (transfer->body.size() + size > transfer->most_bytes) return 0;
  transfer->body.append(data, size);
  transfer->on_progress(transfer->body.size());
  return size;
}

}  // namespace

std::string download(const std::string& url, std::size_t most_bytes,
                     const std::function<void(std::size_t)>& on_progress) {
  constexpr long patience_s = 30;
  static const Curl curl;
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl.curl_easy_init(),
                                                      curl.curl_easy_cleanup);
  // The parentheses get past the header's macro of the same name.
  const auto set = [&](CURLoption option, auto value) {
    (curl.curl_easy_setopt)(handle.get(), option, value);
  };
  Transfer transfer{most_bytes, on_progress};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, fmt::format("earmark/{}", graph::version()).c_str());
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_CONNECTTIMEOUT, patience_s);
  set(CURLOPT_LOW_SPEED_LIMIT, 100L);
  set(CURLOPT_LOW_SPEED_TIME, patience_s);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, &receive);
  set(CURLOPT_WRITEDATA, &transfer);

  const CURLcode result = curl.curl_easy_perform(handle.get());
  if (result == CURLE_WRITE_ERROR) graph::fail("it has more than {} bytes", most_bytes);
  if (result != CURLE_OK) {
    graph::fail("{}", cause[0] != '\0' ? cause.data() : curl.curl_easy_strerror(result));
  }
  return std::move(transfer.body);
}

std::string sha256_of(std::string_view bytes) {
  sha256_ctx state{};
  sha256_init(&state);
  sha256_update(&state, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&state, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace earmark::models
