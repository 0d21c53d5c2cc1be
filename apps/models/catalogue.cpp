#include "apps/models/catalogue.hpp"

namespace earmark::models {

std::span<const PinnedNetwork> pinned_networks() {
  static const std::vector<PinnedNetwork> networks{
      {.name = "campplus.onnx",
       .credit = "CAM++ from 3D-Speaker (Wang, Zheng, Chen, Cheng and Chen, 2023), Apache-2.0",
       .repository = "csukuangfj/speaker-embedding-models",
       .revision = "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
       .file = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
       .bytes = 28'281'164,
       .sha256 = "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
       .input = {1, neural::any_length, 80},
       .response_start = {-1.0874F, -0.5397F, 0.5483F, -1.4234F, -0.6060F, 0.4936F, -0.8919F,
                          0.0436F, -0.2264F, 1.1282F, -0.1075F, 1.0420F, -0.3631F, -0.3026F}},
      {.name = "segmentation.onnx",
       .credit = "pyannote segmentation-3.0 (Plaquet and Bredin, 2023), MIT",
       .repository = "csukuangfj/sherpa-onnx-pyannote-segmentation-3-0",
       .revision = "9403a6902bb58e3d5ae8c7e77c3422de279db2e0",
       .file = "model.onnx",
       .bytes = 5'992'913,
       .sha256 = "220ad67ca923bef2fa91f2390c786097bf305bceb5e261d4af67b38e938e1079",
       .input = {1, 1, 160'000},
       .response_start = {-0.0658F, -6.1444F, -4.6534F, -3.0105F, -8.2236F, -7.4740F, -6.2719F,
                          -0.0515F, -6.2194F, -4.8149F, -3.2673F, -8.4231F, -7.7253F, -6.6334F}}};
  return networks;
}

}  // namespace earmark::models
