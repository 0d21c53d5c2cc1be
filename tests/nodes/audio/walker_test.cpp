#include "nodes/audio/walker.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/write_wav.hpp"
#include "tests/nodes/audio/sounds.hpp"
#include "tests/nodes/audio/zip_writer.hpp"

namespace earmark::testing {
namespace {

/// A scratch folder holding `calls`, with two recordings and a note.
struct CallsFolder : Scratch {
  audio::Waveform sound = spoken(0, 1);
  std::string wav = audio::wav_bytes({&sound, 1});

  CallsFolder() {
    write("calls/b.wav", wav);
    write("calls/a/no extension", wav);
    write("calls/notes.txt", "hello");
  }

  std::vector<audio::Entry> entries(std::vector<std::string> arguments,
                                    const audio::Walker::Wanted& wanted = {}) const {
    for (std::string& argument : arguments) {
      if (argument != "-") argument = path() / argument;
    }
    audio::Walker walker(arguments);
    std::vector<audio::Entry> all;
    while (auto entry = walker.next(wanted)) all.push_back(*entry);
    return all;
  }

  /// A line for each entry. Audio that differs from `sound` gives its error.
  std::string walk(const std::vector<std::string>& arguments) const {
    std::string text;
    for (const audio::Entry& entry : entries(arguments)) {
      const std::string& name = entry.source.path;
      text += name.starts_with('-') ? name : name.substr(path().string().size() + 1);
      if (entry.kind == audio::Entry::Kind::audio) {
        const Loaded loaded = try_load(entry.source);
        if (loaded.samples != sound.samples)
          text += " wrong" + loaded.error.substr(loaded.error.empty() ? 0 : name.size());
      } else {
        text += entry.kind == audio::Entry::Kind::skipped ? " skipped" : " failed: " + entry.cause;
      }
      text += "\n";
    }
    return text;
  }

  std::string walk_pipe(const std::string& name) const {
    FILE* pipe = popen(("cat " + (path() / name).string()).c_str(), "r");
    const audio::Descriptor saved(dup(STDIN_FILENO));
    dup2(fileno(pipe), STDIN_FILENO);
    std::string text = walk({"-"});
    dup2(saved.get(), STDIN_FILENO);
    pclose(pipe);
    return text;
  }
};

std::string calls_under(const std::string& prefix) {
  return prefix + "calls/a/no extension\n" + prefix + "calls/b.wav\n" + prefix +
         "calls/notes.txt skipped\n";
}

}  // namespace

TEST_CASE("a folder, its archives and a pipe give the same entries in the same order") {
  const CallsFolder folder;
  CHECK(folder.walk({"calls"}) == calls_under(""));
  must_run(folder, "for x in tar tgz tar.xz; do tar --sort=name -caf c.$x ./calls; done");
  folder.write("c.zip", zip_of({{"calls/a/no extension", folder.wav},
                                {"calls/b.wav", folder.wav},
                                {"calls/notes.txt", "hello"}}));
  for (const std::string name : {"c.tar", "c.tgz", "c.tar.xz", "c.zip"}) {
    CHECK(folder.walk({name}) == calls_under(name + "/"));
    CHECK(folder.walk_pipe(name) == calls_under("-/"));
  }
  CHECK(folder.walk_pipe("calls/b.wav") == "-\n");
  must_run(folder, "gzip -k calls/b.wav && tar -cf outer.tar c.zip c.tgz");
  CHECK(folder.walk({"calls/b.wav.gz"}) == "calls/b.wav.gz/b.wav\n");
  CHECK(folder.walk({"outer.tar"}) ==
        calls_under("outer.tar/c.zip/") + calls_under("outer.tar/c.tgz/"));
}

TEST_CASE("what is named, or is named like audio, fails rather than being skipped") {
  const CallsFolder folder;
  folder.write("odd/._b.wav", "attributes");
  folder.write("odd/broken.WAV", "hello");
  folder.write("odd/broken.tar", "hello");
  folder.write("odd/letter.docx", zip_of({{"a.xml", "hello"}}));
  must_run(folder, "mkfifo odd/pipe.wav");
  const std::string text = folder.walk({"odd", "calls/notes.txt", "missing", "calls/b.wav:B"});
  for (const char* line :
       {"._b.wav skipped", "broken.WAV wrong: is not audio", "broken.tar failed: is not a tar",
        "letter.docx skipped", "pipe.wav skipped", "notes.txt wrong: is not audio",
        "missing failed: No such file", "b.wav wrong: has no side B"}) {
    CHECK_HAS(text, line);
  }
}

TEST_CASE("link loops and unreadable folders fail, and the walk goes on") {
  const CallsFolder folder;
  must_run(folder,
           "cd calls && ln -s .. a/up && ln -s a again && ln -s a.wav a.wav && mkdir -m 0 ab");
  const std::string text = folder.walk({"calls"});
  std::filesystem::permissions(folder / "calls/ab", std::filesystem::perms::owner_all);
  CHECK_HAS(text, "calls/a/up failed: is a link that loops back");
  CHECK_HAS(text, "calls/a.wav failed: is a loop of links");
  CHECK_HAS(text, "calls/again skipped\ncalls/b.wav\n");
  if (geteuid() != 0) CHECK_HAS(text, "calls/ab failed: cannot list the folder");
}

TEST_CASE("members' names stay inside the archive, keep their accents and differ") {
  const CallsFolder folder;
  folder.write("c.zip", zip_of({{"../x.wav", folder.wav},
                                {"/caf\u00e9.wav", folder.wav},
                                {"a.wav", folder.wav},
                                {"a.wav", folder.wav},
                                {"a#2.wav", folder.wav}}));
  CHECK(folder.walk({"c.zip"}) ==
        "c.zip/../x.wav failed: its name leads out of the archive, so it was not read\n"
        "c.zip/caf\u00e9.wav\nc.zip/a.wav\nc.zip/a#2.wav\nc.zip/a#2#2.wav\n");
}

TEST_CASE("a zip name that is not marked as UTF-8 is in code page 437") {
  const CallsFolder folder;
  std::string bytes = zip_of({{"B_r.wav", folder.wav}});
  for (std::size_t at = 0; (at = bytes.find("B_r")) != std::string::npos;) bytes[at + 1] = '\x84';
  folder.write("c.zip", bytes);
  CHECK(folder.walk({"c.zip"}) == "c.zip/B\u00e4r.wav\n");
}

TEST_CASE("audio that cannot be read fails by name, whether its content or its name shows it") {
  const CallsFolder folder;
  const std::string rest(9000, '\0');
  const std::vector<std::pair<std::string, std::string>> files{
      {"memo", "\3ds2"}, {"memo.ds2", "?"},      {"sony", "MS_VOICE"}, {"note", "\2#!SILK_V3"},
      {"a.g723", ""},    {"a.g726-32", ""},      {"a.siren7", ""},     {"a.ilbc", ""},
      {"a.raw", ""},     {"calls", "Rar!\x1A\7"}};
  for (const auto& [name, start] : files) folder.write("odd/" + name, start + rest);
  const std::string text = folder.walk({"odd"});
  for (const auto& [name, start] : files) CHECK_HAS(text, name + " wrong: is ");
  CHECK_HAS(text, "note wrong: is a SILK voice message");
}

TEST_CASE("pzstd archives, compressed silence and Kaldi's archives are read") {
  const CallsFolder folder;
  must_run(folder, "tar -cf c.tar calls/b.wav");
  // A frame to be skipped, and then one block that is stored as it is.
  std::string packed("\x50\x2A\x4D\x18\4\0\0\0....\x28\xB5\x2F\xFD\0\x58", 18);
  audio::append_little_endian(packed, folder.read("c.tar").size() << 3 | 1, 3);
  folder.write("p/c.tar.zst", packed + folder.read("c.tar"));
  CHECK(folder.walk({"p"}) == "p/c.tar.zst/calls/b.wav\n");

  folder.write("a.sln", std::string(16000, '\0') + pcm_bytes(folder.sound));
  must_run(folder, "gzip a.sln");
  CHECK(try_load(folder.entries({"a.sln.gz"}).at(0).source).samples.size() == 16000);

  folder.write("wav.ark", "one " + folder.wav + "two " + folder.wav);
  const std::string second = "wav.ark:" + std::to_string(8 + folder.wav.size());
  CHECK(folder.walk({"wav.ark:4", second}) == "wav.ark:4\n" + second + "\n");
  CHECK_HAS(folder.walk({"wav.ark:5"}), "no WAV file starts at this offset");
}

TEST_CASE(
    "members' stamps change when their archive is replaced by one with their sizes and dates") {
  const CallsFolder folder;
  const auto stamp_with = [&](char last_byte) {
    folder.write("a.wav", folder.wav + last_byte);
    must_run(folder, "sleep 0.02; tar --mtime=@1000 -cf c.tar a.wav; touch -d @1000 c.tar");
    CHECK(folder.entries({"c.tar"}).at(0).stamp == folder.entries({"c.tar"}).at(0).stamp);
    return folder.entries({"c.tar"}).at(0).stamp;
  };
  CHECK(stamp_with('a') != stamp_with('b'));
}

TEST_CASE("a member or a folder inside an archive can be named as it is shown") {
  const CallsFolder folder;
  must_run(folder, "tar --sort=name -czf in.tgz calls && tar -cf out.tar in.tgz calls/b.wav");
  CHECK(folder.walk({"in.tgz/calls/b.wav", "in.tgz/calls/a/", "calls/b.wav"}) ==
        "in.tgz/calls/b.wav\nin.tgz/calls/a/no extension\ncalls/b.wav\n");
  CHECK(folder.walk({"out.tar/in.tgz/calls/b.wav:A"}) == "out.tar/in.tgz/calls/b.wav\n");
  CHECK(folder.walk({"calls//../in.tgz/calls/b.wav"}) == "calls//../in.tgz/calls/b.wav\n");
  const std::string first = "in.tgz/calls/a/no extension";
  const std::string second = "in.tgz/calls/b.wav";
  CHECK(folder.walk({first, second, second, first}) ==
        first + "\n" + second + "\n" + second + "\n" + first + "\n");
  for (const std::string absent : {"in.tgz/calls/b", "calls/b.wav/c.wav"}) {
    const std::string text = folder.walk({absent, "calls/b.wav"});
    CHECK(text.starts_with(absent + " failed: "));
    CHECK(text.ends_with(" holds nothing of this name\ncalls/b.wav\n"));
  }
}

TEST_CASE("archives past the limits are refused") {
  const CallsFolder folder;
  must_run(folder,
           "tar -cf 1.tar calls/b.wav; for i in 2 3 4 5; do tar -cf $i.tar $((i-1)).tar; done");
  CHECK(folder.walk({"4.tar"}) == "4.tar/3.tar/2.tar/1.tar/calls/b.wav\n");
  CHECK_HAS(folder.walk({"5.tar"}), "1.tar failed: is past the limit of 4 archives");
  must_run(folder, "truncate -s 17G huge.wav && tar -cSf huge.tar huge.wav calls/b.wav");
  const std::string text = folder.walk({"huge.tar"});
  CHECK_HAS(text, "huge.wav failed: is past the limit of 16 GiB");
  CHECK_HAS(text, "huge.tar/calls/b.wav\n");
}

TEST_CASE("an archive cut anywhere is reported, and never gives wrong audio") {
  const CallsFolder folder;
  folder.write("c.zip", zip_of({{"a.wav", folder.wav}, {"b.wav", folder.wav}}));
  must_run(folder, "for x in tar tgz; do tar -b1 --sort=name -caf c.$x calls; done");
  for (const std::string kind : {"tar", "tgz", "zip"}) {
    const std::string whole = folder.read("c." + kind);
    for (std::size_t size = 512; size + 1024 <= whole.size(); size += 512) {
      folder.write("cut." + kind, whole.substr(0, size));
      const std::string text = folder.walk({"cut." + kind, "calls/b.wav"});
      INFO(size, " ", text);
      CHECK_HAS(text, " failed: ");
      CHECK(text.find("wrong") == std::string::npos);
      CHECK(text.ends_with("\ncalls/b.wav\n"));
    }
  }
}

TEST_CASE("members after a damaged one are still read") {
  const CallsFolder folder;
  must_run(folder, "cp calls/b.wav a.wav; tar -cf c.tar calls/notes.txt a.wav calls/b.wav");
  folder.write("c.tar", folder.read("c.tar").replace(1024, 4, "oops"));
  folder.write("c.zip",
               zip_of({{"a.wav", folder.wav}, {"b.wav", folder.wav}}).replace(500, 4, "oops"));
  for (const char* name : {"c.tar", "c.zip"}) {
    const std::string text = folder.walk({name});
    CHECK_HAS(text, "failed: the archive is damaged");
    CHECK(text.ends_with("/b.wav\n"));
  }
}

TEST_CASE("gzip's checksum is verified, and joined gzip streams are read") {
  const CallsFolder folder;
  must_run(folder,
           "tar -czf c.tgz calls/b.wav; gzip -c calls/b.wav > b.wav.gz; cat c.tgz c.tgz > two.tgz");
  CHECK(folder.walk({"two.tgz"}) == "two.tgz/calls/b.wav\ntwo.tgz/calls/b#2.wav\n");
  for (const char* name : {"c.tgz", "b.wav.gz"}) {
    std::string bytes = folder.read(name);
    bytes[bytes.size() - 8] ^= 1;
    folder.write(name, bytes);
    CHECK_HAS(folder.walk({name}), "failed: the archive is damaged (gzip: incorrect data check)");
  }
}

TEST_CASE("entries have stamps and sides, can be left unread, and outlive the walk") {
  const CallsFolder folder;
  audio::write_wav(folder / "calls/long.wav", {8000, std::vector<float>(3'000'000, 0.25F)});
  must_run(folder, "tar -cf c.tar calls/b.wav calls/long.wav");
  const auto is_long = [](const audio::Entry& entry) {
    return entry.stamp.value_or(audio::Stamp()).size_bytes == 6'000'044;
  };
  const std::vector<audio::Entry> entries = folder.entries({"c.tar:A", "calls/long.wav"}, is_long);
  REQUIRE(entries.size() == 3);
  CHECK(entries[0].kind == audio::Entry::Kind::unread);
  CHECK(!entries[0].source.bytes);
  CHECK(entries[1].source.channel == 0);
  CHECK(!entries[2].source.channel);
  std::filesystem::remove(folder / "c.tar");
  std::string hash;
  std::thread([&] { hash = audio::content_hash(entries[1].source); }).join();
  CHECK(hash == audio::content_hash(entries[2].source));
}

}  // namespace earmark::testing
