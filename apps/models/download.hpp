#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace earmark::models {

/// The body at an HTTP or HTTPS address, through redirects and the environment's proxies. Throws
/// the cause of a failure, and for more than `most_bytes`. `on_progress` gets the bytes so far.
std::string download(const std::string& url, std::size_t most_bytes,
                     const std::function<void(std::size_t)>& on_progress);

/// As lower-case hexadecimal digits.
std::string sha256_of(std::string_view bytes);

}  // namespace earmark::models
