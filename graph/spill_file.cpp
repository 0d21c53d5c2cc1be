#include "graph/spill_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "graph/error.hpp"
#include "graph/files.hpp"

namespace earmark::graph {

SpillFile::~SpillFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

SpillFile::Extent SpillFile::write(std::string_view bytes) {
  std::call_once(opened_, [&] {
    if (folder_.empty()) folder_ = std::filesystem::temp_directory_path();
    descriptor_ = open_temporary_file(folder_);
    if (descriptor_ < 0) fail_to_spill();
  });
  const Extent extent{end_.fetch_add(bytes.size()), bytes.size()};
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, extent.offset + done);
    if (written <= 0) fail_to_spill();
    done += written;
  }
  return extent;
}

std::string SpillFile::read(Extent extent) const {
  std::string bytes(extent.size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        pread(descriptor_, bytes.data() + done, bytes.size() - done, extent.offset + done);
    if (got <= 0) fail_to_spill();
    done += got;
  }
  return bytes;
}

void SpillFile::erase(Extent extent) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent.offset, extent.size);
}

void SpillFile::fail_to_spill() const {
  fail<RunFault>(
      "cannot keep temporary data in {}: {}; free some space, raise --memory or set TMPDIR",
      folder_.string(), std::strerror(errno));
}

}  // namespace earmark::graph
