#pragma once

// How the program takes memory. Faulting in fresh pages is serial, and with glibc's defaults it can
// cost more than a whole front end does.
namespace earmark::cli {

/// Each segment takes and frees a few megabytes, which the next one can use.
void keep_freed_memory();

/// Has minutes of samples go back to the system when freed. In the heap they leave holes, and a
/// scan's peak creeps up with the length of a recording.
void return_large_blocks();

}  // namespace earmark::cli
