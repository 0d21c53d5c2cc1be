# The parts of the engine that threads share, without oneTBB: ThreadSanitizer cannot see into
# Debian's build of that, and reports falsely. The `tsan` preset builds this program alone.
set(engine error files hash in_order pipeline scheduler spec spill_file store)
list(TRANSFORM engine REPLACE ".+" "${PROJECT_SOURCE_DIR}/graph/\\0.cpp")
add_executable(test_threads)
earmark_sources(test_threads .)
target_compile_features(test_threads PRIVATE cxx_std_20)
target_compile_definitions(test_threads PRIVATE DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)
target_link_libraries(test_threads PRIVATE doctest::doctest)
add_test(NAME threads COMMAND test_threads)

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=thread")
  target_sources(test_threads PRIVATE ${engine})
  target_include_directories(test_threads PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(test_threads PRIVATE fmt::fmt xxhash)
  add_test(NAME threads_planted_race COMMAND test_threads --no-skip --test-case=*planted*)
  # It stops at the first report, before the race can corrupt the heap.
  set_tests_properties(threads_planted_race PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1
                       PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
else()
  target_compile_options(test_threads PRIVATE -O0)
  target_link_libraries(test_threads PRIVATE earmark)
endif()
