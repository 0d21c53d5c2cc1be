#include "apps/cli/speaker_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/search/speakers/enroller.hpp"
#include "apps/search/speakers/listed.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/lists/fields.hpp"

namespace earmark::cli {
namespace {

std::string gender_option(const Arguments& arguments) {
  if (!arguments.has("gender")) return "";
  const auto gender = lists::parse_gender(arguments.text("gender"));
  if (!gender) graph::fail("--gender is '{}'; expected f or m", arguments.text("gender"));
  return std::string(name_of(*gender));
}

void check_enroll_usage(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.positional;
  if (arguments.has("list")) {
    if (words.size() > 1 || arguments.has("start") || arguments.has("end") ||
        arguments.has("rttm")) {
      graph::fail(
          "--list names the audio and its spans, so give no PATH, --start, --end or --rttm");
    }
  } else if (words.size() < 2) {
    graph::fail("missing NAME PATH...; usage: earmark enroll NAME PATH..., or --list LIST");
  }
  if (!words.empty() && words[0].empty()) graph::fail("the speaker's name is empty");
  if (!words.empty() && audio::is_recording(audio::source_of(words[0]).path)) {
    graph::fail("'{}' is a recording; give the speaker's name first: earmark enroll NAME PATH...",
                words[0]);
  }
  if (arguments.has("voice") && (words.size() != 2 || arguments.has("rttm"))) {
    graph::fail("--voice names a voice of one recording; give one PATH, and no --list or --rttm");
  }
  if (arguments.has("rttm-speaker") && !arguments.has("rttm")) {
    graph::fail("--rttm-speaker needs --rttm");
  }
}

speakers::Excerpts excerpts_in_list(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  return speakers::one_by_one(
      speakers::listed_excerpts(arguments.text("list"),
                                {arguments.text("audio"), arguments.has("allow-commands")},
                                arguments.positional.empty() ? "" : arguments.positional[0]),
      runner);
}

/// Gives each excerpt the NAME, the --gender and the --voice, where there are those.
speakers::Excerpts labelled(speakers::Excerpts excerpts, const Arguments& arguments) {
  return [excerpts = std::move(excerpts), gender = gender_option(arguments), &arguments,
          count = 0]() mutable {
    std::optional<speakers::Excerpt> excerpt = excerpts();
    if (excerpt && !arguments.positional.empty()) excerpt->speaker = arguments.positional[0];
    if (excerpt && !gender.empty()) excerpt->gender = gender;
    if (excerpt && arguments.has("voice")) {
      if (++count > 1)
        graph::fail("--voice names a voice of one recording, but PATH holds several");
      excerpt->voice = arguments.integer("voice", 1, 1, 10'000);
    }
    return excerpt;
  };
}

void report_gain(Runner& runner, const std::string& name, const speakers::Gain& gain) {
  constexpr double ample_speech_s = 10;
  std::string message = fmt::format("Enrolled {} from {}, with {:.1f} s of speech", name,
                                    graph::counted(gain.added, "recording"), gain.added_speech_s);
  if (gain.added == 0) message = fmt::format("Nothing new for {}", name);
  if (gain.repeated > 0) {
    message += fmt::format("; {} already enrolled", graph::counted(gain.repeated, "was", "were"));
  }
  if (gain.total_speech_s > gain.added_speech_s + 0.05) {
    message += fmt::format("; {:.1f} s of speech in all", gain.total_speech_s);
  }
  if (gain.total_speech_s < ample_speech_s) message += "; 30 s or more finds a voice much better";
  runner.note(message);
}

ExitStatus enroll(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  check_enroll_usage(arguments);
  const std::filesystem::path path = database_path(arguments);
  // The database may not be there yet.
  refuse_to_overwrite(arguments.text("trace", "-"), std::vector{path.string()});
  const auto system = [&] {
    if (!speakers::Database::exists(path)) return system_for_new_database(runner);
    speakers::Database database(path);
    return system_for(database, arguments);
  };
  speakers::Enroller enroller(path, system(), arguments.has("force"), runner.resources());
  speakers::Excerpts excerpts =
      arguments.has("list") ? excerpts_in_list(runner) : excerpts_after_name(runner);
  std::optional<speakers::MarkedTurns> marks;
  if (arguments.has("rttm")) {
    marks.emplace(arguments.text("rttm"), arguments.text("rttm-speaker", arguments.positional[0]));
    excerpts = marks->in(std::move(excerpts),
                         {arguments.positional.begin() + 1, arguments.positional.end()});
  }
  enroller.enrol(labelled(std::move(excerpts), arguments));
  for (const auto& [name, gain] : enroller.gains()) report_gain(runner, name, gain);
  if (enroller.gains().empty()) graph::fail("nothing was enrolled");
  return tally_failures(runner, "the rest were enrolled");
}

}  // namespace

Command enroll_command() {
  using Role = Option::Role;
  return {
      .name = "enroll",
      .summary =
          "Add a speaker, or more audio to one.\n"
          "A PATH is a file, file:A or file:B for one side of a call, a folder, an archive or -.",
      .positional = "NAME PATH...",
      .example = "earmark enroll alice voicemail.wav call.wav:B",
      .options = with_database_options(with_span_options(
          {{"voice", "N", "which voice to enrol, of a recording that holds several"},
           {"force", "", "accept audio that is unlike the name's voice"},
           {"gender", "f|m", "for the papers' pipelines, which otherwise infer it"},
           {"rttm", "FILE", "use only the turns that this file gives the speaker", Role::input},
           {"rttm-speaker", "LABEL", "who they are in the RTTM file (default: NAME)"},
           {"list", "LIST", "in place of PATH: every speaker in this list, or only NAME",
            Role::input},
           {"audio", "DIR", "where the list's relative paths start (default: beside it)"},
           {"allow-commands", "", "run the commands in a Kaldi wav.scp"}})),
      .run = with_runner<enroll>};
}

}  // namespace earmark::cli
