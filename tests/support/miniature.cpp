#include "tests/support/miniature.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "nodes/audio/load.hpp"
#include "nodes/audio/write_wav.hpp"
#include "tests/support/tiny_network.hpp"

namespace earmark::testing {
namespace {

struct DebianVoice {
  const char* name;
  const char* gender;
  const char* folder;
};

constexpr std::array<DebianVoice, 5> debian_voices{{{"allison", "f", "en_US_f_Allison"},
                                                    {"june", "f", "fr_CA_f_June"},
                                                    {"menardi", "f", "it_IT_f_Menardi"},
                                                    {"carlo", "m", "it_IT_m_Carlo"},
                                                    {"ivr", "f", "ru_RU_f_IvrvoiceRU"}}};

void write_calls(const Scratch& corpus, const DebianVoice& voice) {
  std::set<std::string> prompts;
  for (const auto& entry : std::filesystem::directory_iterator(
           std::filesystem::path("/usr/share/asterisk/sounds") / voice.folder)) {
    // The voicemail prompts are all speech.
    if (entry.path().filename().string().starts_with("vm-")) prompts.insert(entry.path());
  }
  auto prompt = prompts.begin();
  for (int number = 0; number < 16; ++number) {
    audio::Waveform call{8000};
    for (; call.seconds() < 7 && prompt != prompts.end(); ++prompt) {
      const audio::Waveform spoken = audio::load({.path = *prompt}, call.rate_hz);
      call.samples.insert(call.samples.end(), spoken.samples.begin(), spoken.samples.end());
    }
    audio::write_wav(corpus / fmt::format("audio/{}{}.wav", voice.name, number), call);
  }
}

void write_trial_lists(const Scratch& corpus, const std::string& part, int first_call) {
  std::string enrolment;
  std::string trials;
  std::string key;
  for (const DebianVoice& model : debian_voices) {
    enrolment += fmt::format("{0} {0}{1}.wav:A\n", model.name, first_call);
    for (int call = first_call + 1; call < first_call + 4; ++call) {
      for (const DebianVoice& voice : debian_voices) {
        trials += fmt::format("{} {} {}{} a\n", model.name, model.gender, voice.name, call);
        key += fmt::format("{} {}{} {}target\n", model.name, voice.name, call,
                           &voice == &model ? "" : "non");
      }
    }
  }
  corpus.write(part + "/1call.trn", enrolment);
  corpus.write(part + "/trials.ndx", trials);
  corpus.write(part + "/trials.key", key);
}

}  // namespace

const Scratch& miniature() {
  static const Scratch corpus;
  if (create_directory(corpus / "audio")) {
    std::string background = "path\tspeaker\tgender\tline\n";
    for (const DebianVoice& voice : debian_voices) {
      write_calls(corpus, voice);
      for (int call = 0; call < 8; ++call) {
        background += fmt::format("audio/{0}{1}.wav\t{0}\t{2}\t{3}\n", voice.name, call,
                                  voice.gender, call % 2 == 0 ? "electret" : "carbon");
      }
    }
    corpus.write("background.tsv", background);
    write_trial_lists(corpus, "dev", 8);
    write_trial_lists(corpus, "eval", 12);
  }
  return corpus;
}

std::string miniature_settings(const std::string& pipeline) {
  if (pipeline == "afrl2006") {
    return "--set sad_hmm.gaussians=8 --set mapped.gaussians=16 --set ubm.gaussians=64 "
           "--set cohort.speech_s=5";
  }
  if (pipeline == "default") {
    return "--set training.copies=1 --set sad_hmm.gaussians=8 --set ubm.gaussians=32 "
           "--set compensated.directions=5 --set allowed.conditions=2";
  }
  if (pipeline == "neural") {
    return "--set sad_hmm.gaussians=8 --set allowed.conditions=2 --set allowed.percent=100 --set "
           "embedding.network=" +
           miniature().write("tiny.onnx", tiny_network()).string() +
           " --set segmentation.network=" +
           miniature().write("tiny_segmentation.onnx", tiny_segmentation_network()).string();
  }
  return "--set ubm.gaussians=32 --set cohort.speech_s=5";
}

std::string miniature_lists(const std::string& part) {
  return fmt::format("--enroll {0}/{1}/1call.trn --trials {0}/{1}/trials.ndx --audio {0}/audio",
                     miniature().path().string(), part);
}

std::string miniature_system(const std::string& pipeline) {
  std::string path = miniature() / (pipeline + ".system");
  if (std::filesystem::exists(path)) return path;
  const Outcome outcome = miniature().run(
      fmt::format("earmark train --pipeline {} {} --list background.tsv --out trained && "
                  "earmark calibrate --system trained {} --key dev/trials.key --out {}",
                  pipeline, miniature_settings(pipeline), miniature_lists("dev"), path));
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return path;
}

std::string miniature_fitted_starter() {
  std::string path = miniature() / "fitted-starter.system";
  if (std::filesystem::exists(path)) return path;
  const Outcome outcome =
      miniature().run("earmark calibrate --unlabelled audio/*[a-z][0-7].wav --out " + path);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return path;
}

}  // namespace earmark::testing
