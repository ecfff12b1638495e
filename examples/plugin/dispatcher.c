/* A complete plug-in for the contract `dispatcher`, in BF16 on the host.
 *
 *   cc -g -shared -fPIC -I path/to/tokenyard/include dispatcher.c -o libdispatcher.so
 *   tokenyard verify --backend ./libdispatcher.so
 *
 * To stay short, it works the route out again in each call. */
#include <stdlib.h>
#include <tokenyard/backend.h>

enum { max_ranks = 128 };

/* The used slots by the rank that they go to, and how many go to and come from each. */
typedef struct {
  const tokenyard_group* group;
  int64_t* slots;
  int64_t leaving;
  int64_t sent[max_ranks];
  int64_t received[max_ranks];
} Route;

static void* allocate(int64_t bytes) {
  void* memory = calloc(bytes + 1, 1);
  if (memory == NULL) abort();
  return memory;
}

static const tokenyard_tensor* input(const tokenyard_call* call, const char* name) {
  return tokenyard_find_tensor(call->inputs, name);
}

static void exchange(const Route* route, int back, int64_t row_bytes, const void* from, void* to) {
  int64_t out[max_ranks];
  int64_t in[max_ranks];
  for (int64_t rank = 0; rank < route->group->ranks; ++rank) {
    out[rank] = row_bytes * (back ? route->received : route->sent)[rank];
    in[rank] = row_bytes * (back ? route->sent : route->received)[rank];
  }
  route->group->all_to_all(route->group, from, out, to, in);
}

static Route plan(const tokenyard_group* group, const tokenyard_call* call) {
  const int64_t* homes = tokenyard_find_param(call->params, "expert_rank")->list;
  const int64_t* ids = input(call, "ids")->data;
  const int64_t count = input(call, "ids")->bytes / 8;
  Route route = {group, allocate(8 * count), 0, {0}, {0}};
  int64_t eights[max_ranks];
  for (int64_t rank = 0; rank < group->ranks; ++rank) {
    for (int64_t slot = 0; slot < count; ++slot) {
      if (ids[slot] < 0 || homes[ids[slot]] != rank) continue;
      route.slots[route.leaving++] = slot;
      ++route.sent[rank];
    }
    eights[rank] = 8;
  }
  group->all_to_all(group, route.sent, eights, route.received, eights);
  return route;
}

static void dispatch(const Route* route, const tokenyard_call* call) {
  const int64_t row_bytes = 2 * input(call, "x")->shape[1];
  const int64_t top_k = input(call, "ids")->shape[1];
  char* rows = allocate(route->leaving * row_bytes);
  int64_t* ids = allocate(route->leaving * 8);
  for (int64_t i = 0; i < route->leaving; ++i) {
    const char* token = (char*)input(call, "x")->data + route->slots[i] / top_k * row_bytes;
    memcpy(rows + i * row_bytes, token, row_bytes);
    ids[i] = ((int64_t*)input(call, "ids")->data)[route->slots[i]];
  }
  const tokenyard_tensor* experts = tokenyard_find_tensor(call->outputs, "experts");
  memset(experts->data, 0xFF, experts->bytes); /* A spare row has the id -1. */
  exchange(route, 0, 8, ids, experts->data);
  exchange(route, 0, row_bytes, rows, tokenyard_find_tensor(call->outputs, "rows")->data);
  free(rows);
  free(ids);
}

static void combine(const Route* route, const tokenyard_call* call) {
  const tokenyard_tensor* y = tokenyard_find_tensor(call->outputs, "y");
  const int64_t hidden = y->shape[1];
  const int64_t top_k = input(call, "ids")->shape[1];
  const float* weights = input(call, "weights")->data;
  uint16_t* rows = allocate(route->leaving * hidden * 2);
  float* sums = allocate(2 * y->bytes);
  exchange(route, 1, 2 * hidden, input(call, "results")->data, rows);
  for (int64_t i = 0; i < route->leaving * hidden; ++i) {
    const int64_t slot = route->slots[i / hidden];
    const uint32_t bits = (uint32_t)rows[i] << 16;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    sums[slot / top_k * hidden + i % hidden] += weights[slot] * value;
  }
  for (int64_t i = 0; i < y->bytes / 2; ++i) {
    uint32_t bits = 0;
    memcpy(&bits, sums + i, sizeof bits);
    const int is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
    ((uint16_t*)y->data)[i] = is_nan ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  }
  free(rows);
  free(sums);
}

static const char* refuse(tokenyard_params params) {
  const char* variant = tokenyard_find_param(params, "variant")->text;
  return strcmp(variant, "dispatcher/bf16") == 0 ? NULL : "it has BF16 only, and no gradients";
}

static const char* open_case(const tokenyard_group* group, tokenyard_params params, void** state) {
  (void)params;
  *state = (void*)group;
  return NULL;
}

static const char* run_call(void* group, const tokenyard_call* call) {
  const Route route = plan(group, call);
  (strcmp(call->operation, "dispatcher.dispatch") == 0 ? dispatch : combine)(&route, call);
  free(route.slots);
  return NULL;
}

static void close_case(void* state) { (void)state; }

const tokenyard_backend* tokenyard_describe(void) {
  static const char* const operations[] = {"dispatcher.dispatch", "dispatcher.combine", NULL};
  static const tokenyard_backend backend = {.version = TOKENYARD_BACKEND_VERSION,
                                            .name = "example dispatcher",
                                            .operations = operations,
                                            .refuse = refuse,
                                            .open = open_case,
                                            .call = run_call,
                                            .close = close_case};
  return &backend;
}
