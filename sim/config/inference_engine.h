#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tokenyard::sim {

/// The server whose kernels and defaults are used. With `none` a kernel library is called directly,
/// as in training.
enum class Engine : std::uint8_t { sglang, vllm, trtllm, atom, none };

/// In the order of Engine.
inline constexpr std::array<std::string_view, 4> engines = {"sglang", "vllm", "trtllm", "atom"};

constexpr std::string_view name_of(Engine engine) {
  return engine == Engine::none ? "none" : engines.at(static_cast<std::size_t>(engine));
}

}  // namespace tokenyard::sim
