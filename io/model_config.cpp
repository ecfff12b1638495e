#include "io/model_config.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <initializer_list>

#include "io/fields.h"

namespace tokenyard {
namespace {

using Names = std::initializer_list<std::string_view>;

/// The first of `names` that has a value, in the first of `sections` that has one of them.
const Node* first_of(std::initializer_list<const Node*> sections, Names names) {
  for (const Node* section : sections) {
    if (section == nullptr) continue;
    for (const std::string_view name : names) {
      const Node* value = section->find(name);
      if (value != nullptr && !value->is_empty()) return value;
    }
  }
  return nullptr;
}

std::optional<Node> format_named(const Node* named) {
  using Spelling = Choice<std::string_view>;
  constexpr std::array spellings = {
      Spelling{"bf16", "bf16"},   Spelling{"bfloat16", "bf16"},
      Spelling{"fp8", "fp8"},     Spelling{"float-quantized", "fp8"},
      Spelling{"mxfp8", "mxfp8"}, Spelling{"fp4", "mxfp4"},
      Spelling{"mxfp4", "mxfp4"}, Spelling{"mxfp4-pack-quantized", "mxfp4"},
      Spelling{"nvfp4", "nvfp4"}, Spelling{"nvfp4-pack-quantized", "nvfp4"},
  };
  if (named == nullptr) return std::nullopt;
  for (const Spelling& spelling : spellings) {
    if (boost::iequals(named->text.value_or(""), spelling.name)) {
      return Node{named->place, "", std::string(spelling.value)};
    }
  }
  return std::nullopt;
}

}  // namespace

Node model_from_config(const Node& config, std::vector<std::string>& warnings) {
  const Node* nested = first_of({&config}, {"text_config"});
  const Node& text = nested != nullptr ? *nested : config;
  Node model{text.place};
  const auto copy = [&](const std::string& key, Names names) {
    if (const Node* value = first_of({text.find("ffn_config"), &text}, names)) {
      model.child(key, value->place) = *value;
    }
  };
  // A latent MoE projects its rows down before the exchange.
  copy("hidden", {"moe_latent_size", "routed_expert_hidden_size", "hidden_size", "d_model"});
  copy("experts", {"n_routed_experts", "num_experts", "num_local_experts", "moe_num_experts"});
  // Not `top_k`, which is for sampling.
  copy("top_k", {"num_experts_per_tok", "num_experts_per_token", "moe_top_k"});
  copy("expert_intermediate", {"moe_intermediate_size", "ffn_hidden_size", "intermediate_size"});
  copy("groups", {"n_group", "num_expert_group"});
  copy("top_groups", {"topk_group"});

  const Node* experts = model.find("experts");
  if (experts == nullptr || experts->text == "0") {
    throw InputError(text.place,
                     "this model has no routed experts: it is dense, or gives their count under "
                     "none of n_routed_experts, num_experts, num_local_experts, moe_num_experts");
  }
  if (const Node* activation = text.find("mlp_hidden_act");
      activation != nullptr && activation->text == "relu2") {
    model.child("gated", activation->place).text = "false";
  }
  const Node* quantization = first_of({&text, &config}, {"quantization_config"});
  const Node* named =
      first_of({&text, quantization}, {"expert_dtype", "quant_algo", "format", "quant_method"});
  if (const std::optional<Node> dtype = format_named(named)) {
    model.child("expert_dtype", dtype->place) = *dtype;
  } else if (const Node* unknown = named != nullptr ? named : quantization) {
    warnings.push_back(Field(*unknown, "the quantisation")
                           .remark("is of an unknown kind, so the experts' weights count as bf16; "
                                   "set model.expert_dtype"));
  }
  return model;
}

}  // namespace tokenyard
