// What stands around a deployment's workers: the router and the benchmark.
#include "app/reports/launch.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "app/reports/launch_engines.h"
#include "app/reports/launch_script.h"

namespace tokenyard::app {
namespace launching {
namespace {

/// Makes a shell array, named for the pool's role, of its workers' addresses.
void list_workers(Script& script, const sim::Pool& pool) {
  const std::string role(name_of(pool.role));
  const std::string variable = boost::to_upper_copy(role) + "_WORKERS";
  const std::string meaning = fmt::format(
      "HOST:PORT for each {} worker, {} in all, with spaces between", role, pool.workers);
  script.need(variable, meaning);
  script.line(fmt::format(R"(read -ra {0} <<<"${1}"
[[ ${{#{0}[@]}} == {2} && "${{{0}[*]}} " =~ ^([[:alnum:]._-]+:[0-9]+\ )+$ ]] ||
  {{ echo "{1}: set it to {3}" >&2; exit 1; }})",
                          role, variable, pool.workers, meaning));
}

std::string trtllm_router(const sim::Deployment& deployment) {
  Script script(deployment.any_stage().model, "the router between the pools.",
                R"(trtllm-serve disaggregated -c "$config")");
  for (const sim::Pool& pool : deployment.pools) list_workers(script, pool);
  script.line(R"sh(config=$(mktemp --suffix .yaml)
trap 'rm -f "$config"' EXIT
cat >"$config" <<END
hostname: "${BIND_ADDR:-127.0.0.1}"
port: ${PORT:-8000}
context_servers:
  num_instances: ${#prefill[@]}
  urls: [$(printf '"%s", ' "${prefill[@]}")]
generation_servers:
  num_instances: ${#decode[@]}
  urls: [$(printf '"%s", ' "${decode[@]}")]
END)sh");
  return script.text();
}

std::string router_script(const sim::Deployment& deployment) {
  if (deployment.engine() == sim::Engine::trtllm && deployment.is_disaggregated())
    return trtllm_router(deployment);
  const bool is_sglang = deployment.engine() == sim::Engine::sglang;
  Script script(deployment.any_stage().model, "the router, which takes the workers in turn.",
                is_sglang ? "exec python3 -m sglang_router.launch_router" : "exec vllm-router");
  for (const sim::Pool& pool : deployment.pools) list_workers(script, pool);
  script.words(R"(--host "${BIND_ADDR:-127.0.0.1}" --port "${PORT:-8000}")");
  script.flag("--policy", "round_robin");
  if (!deployment.is_disaggregated()) {
    script.words(R"(--worker-urls "${aggregated[@]/#/http://}")");
    return script.text();
  }
  script.line(fmt::format(
      R"(workers=()
for own in "${{prefill[@]}}"; do workers+=(--prefill "http://$own"{}); done
for own in "${{decode[@]}}"; do workers+=(--decode "http://$own"); done)",
      is_sglang ? fmt::format(" $((${{own##*:}} + {}))", kv_port_offset) : ""));
  script.words(is_sglang ? "--pd-disaggregation" : "--vllm-pd-disaggregation");
  script.words(R"("${workers[@]}")");
  return script.text();
}

std::string benchmark_script(const sim::ServingResult& result, const std::string& arguments) {
  const sim::Load& load = result.deployment.requests;
  const bool is_sglang = result.deployment.engine() == sim::Engine::sglang;
  Script script(result.deployment.any_stage().model, "the load that was simulated.",
                is_sglang ? "python3 -m sglang.benchmark.server_traffic --backend sglang"
                          : "vllm bench serve --backend openai --ignore-eos");
  script.need("MODEL", "the path or the name of the checkpoint");
  script.need("URL", "that of the router or of the only worker, as http://HOST:PORT");
  script.line("RESULT=${RESULT:-result.json}");
  script.words(R"(--base-url "$URL" --model "$MODEL" --dataset-name random)");
  // SGLang draws lengths from a share of the longest, and vLLM to either side of the mean.
  const auto length = [&](double mean) {
    return is_sglang ? load.longest(mean) : static_cast<Index>(std::llround(mean));
  };
  script.flag("--random-input-len", length(load.input_tokens));
  script.flag("--random-output-len", length(load.output_tokens));
  script.flag("--random-range-ratio",
              fmt::format("{:.6g}", is_sglang ? (1 - load.spread) / (1 + load.spread)
                                              : std::min(load.spread, 0.999)));
  script.flag("--num-prompts", result.run.requests.size());
  if (load.concurrency) script.flag("--max-concurrency", *load.concurrency);
  if (load.rate) script.flag("--request-rate", *load.rate);
  script.words(is_sglang ? R"(--output-file "$RESULT")"
                         : R"(--save-result --result-filename "$RESULT")");
  return script.text() + R"(printf '\ntokenyard validate %q %s\n' "$RESULT" )" +
         shell_word(arguments) + "\n";
}

/// In its place, for a load that random prompts would not stand for.
std::string no_benchmark_script(const sim::Model& model) {
  Script script(model, "no benchmark.", "false");
  script.warn(
      "the load has a trace or a prefix_hit_rate, which the random benchmark cannot replay");
  return script.text();
}

}  // namespace
}  // namespace launching

LaunchFiles launch_files(const sim::ServingResult& result, const std::string& scenario,
                         const std::vector<std::string>& settings) {
  const sim::Deployment& deployment = result.deployment;
  const sim::Pool& first = deployment.pools.front();
  require(deployment.is_disaggregated() || first.role == sim::Role::aggregated,
          "--emit needs both a prefill and a decode pool, as neither serves requests alone");
  LaunchFiles files;
  for (std::size_t pool = 0; pool < deployment.pools.size(); ++pool)
    files.merge(launching::pool_files(result, pool));
  if (deployment.is_disaggregated() || first.workers > 1)
    files["router.sh"] = launching::router_script(deployment);
  const std::string arguments = "--scenario " + shell_word(scenario) + settings_text(settings);
  files["benchmark.sh"] = deployment.requests.trace || deployment.requests.prefix_hit_rate > 0
                              ? launching::no_benchmark_script(first.stage.model)
                              : launching::benchmark_script(result, arguments);
  return files;
}

}  // namespace tokenyard::app
