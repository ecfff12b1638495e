#include "io/inputs/file_kind.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "io/csv.h"

namespace tokenyard {

FileKind kind_of(const TextFile& file) {
  const std::string text = lower_case(file.text);
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  const std::size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  // Our own files may quote any of the others in a comment.
  const auto says = [&](const std::vector<std::string_view>& marks) {
    return std::ranges::any_of(marks, has) &&
           std::ranges::any_of(lines_of(file, marks), [&](const Line& line) {
             const std::string before_comment = line.text.substr(0, line.text.find('#'));
             return std::ranges::any_of(marks, [&](std::string_view mark) {
               return boost::icontains(before_comment, mark);
             });
           });
  };
  using enum FileKind;
  if (text[start] == '{') {
    if (has("\"logical_count\"") || has("\"physical_to_logical_map\"")) return loads;
    return has("\"profiles\"") ? tuned_config : other;
  }
  if (says({"<system"})) return nccl_xml;
  if (says({"switchname", "blockname"})) return slurm;
  if (says({"gb/s (nvl)", "gb/s (su)", "avg_t="})) return deepep_log;
  if (has_heading(text, "layer_id")) return loads;
  if (has_heading(text, "system") && has_heading(text, "ranks")) return measurements;
  if ((has("algbw") && has("busbw")) || says({" float ", " double ", " half ", " bfloat16 "}))
    return nccl_log;
  return says({"gpu0 ", "gpu0\t"}) ? gpu_matrix : other;
}

void refuse_unknown(const TextFile& file) {
  if (file.text.empty()) throw InputError({file.path}, "the file is empty");
  if (file.text.starts_with("PK\x03\x04")) {
    throw InputError(
        {file.path},
        "this is a zip or a PyTorch file. For SGLang's .pt dump, write its logical_count "
        "as JSON: json.dump({\"logical_count\": dump[\"logical_count\"].sum(0).tolist()}, file)");
  }
  throw InputError({file.path}, R"(this is no kind of file that is read. Looked for:
  a Hugging Face config      JSON with hidden_size
  nvidia-smi topo -m         a matrix with rows and columns from GPU0 on
  NCCL topology XML          <system>
  Slurm's topology.conf      SwitchName= or BlockName=
  an nccl-tests log          a table with algbw and busbw
  a DeepEP log               lines with GB/s (NVL), GB/s (SU) or avg_t=
  expert loads or a trace    JSON with logical_count, or CSV with layer_id
  a router's logits          .safetensors with logits.0
  a table of times           CSV with system and ranks
  a file of tokenyard's      a scenario, topology or model in YAML; a .safetensors capture
  MSCCL++'s tuned configs    JSON with profiles)");
}

}  // namespace tokenyard
