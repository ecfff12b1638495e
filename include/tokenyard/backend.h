/* What a shared library must export to be tested by `tokenyard verify --backend ./library.so`.
 *
 * There is one process for each rank, and all ranks get the same calls in the same order:
 * open, then any number of calls, then close; and again for the next case. Operations, parameters
 * and tensors have the names that the manual's contract pages give them.
 *
 * A function that returns text returns NULL for success, and otherwise the cause, which must stay
 * valid until the next function is called. Later versions only add members at the ends of structs.
 */
#ifndef TOKENYARD_BACKEND_H
#define TOKENYARD_BACKEND_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TOKENYARD_BACKEND_VERSION 2

/* Contiguous, row-major, and aligned to 256 bytes. It is valid only during the call. */
typedef struct tokenyard_tensor {
  const char* name;
  const char* dtype; /* "bf16", "f16", "f32", "e4m3fn", "i32", "i64", "u8", "bool", ... */
  int64_t axes;
  const int64_t* shape;
  int64_t bytes;
  void* data;
} tokenyard_tensor;

typedef struct tokenyard_param {
  const char* name;
  const char* text; /* NULL unless it is a string. */
  double number;    /* 0 or 1 for a flag. */
  int64_t count;    /* Of `list`; 0 unless it is one. */
  const int64_t* list;
} tokenyard_param;

/* Lists of tensors and of parameters are arrays of pointers that end in NULL. */
typedef const tokenyard_tensor* const* tokenyard_tensors;
typedef const tokenyard_param* const* tokenyard_params;

/* The way to the other ranks, for host memory. All ranks must call a function together. */
typedef struct tokenyard_group {
  int64_t rank;
  int64_t ranks;
  /* Fills `all` with every rank's `bytes` bytes, in rank order: enough to start NCCL or NVSHMEM. */
  void (*all_gather)(const struct tokenyard_group* group, const void* own, void* all,
                     int64_t bytes);
  /* Each buffer holds one part for each rank, back to back, of the sizes given. */
  void (*all_to_all)(const struct tokenyard_group* group, const void* send,
                     const int64_t* send_bytes, void* receive, const int64_t* receive_bytes);
  void* reserved;
} tokenyard_group;

typedef struct tokenyard_call {
  const char* operation; /* "nccl-ep.dispatch" */
  /* Calls with the same handle have the same routing, and several handles may be in use at once. */
  int64_t handle;
  tokenyard_params params;
  tokenyard_tensors inputs;  /* Must not be written. */
  tokenyard_tensors outputs; /* Allocated, and not cleared. */
} tokenyard_call;

typedef struct tokenyard_backend {
  int64_t version; /* TOKENYARD_BACKEND_VERSION */
  const char* name;
  /* Each "<contract>.<operation>" that it serves, and then NULL. */
  const char* const* operations;
  /* Outputs that it never writes, and then NULL. May be NULL. They are reported as unchecked. */
  const char* const* omitted_outputs;
  /* Nonzero if tensors must be in CUDA memory, on the device that is current. */
  int64_t uses_device_memory;

  /* Declares the limits: returns why a case is beyond them, which skips it. It is asked on one
   * rank, outside open and close. May be NULL. The parameters are those of open: the operations'
   * own (such as "layout" and "ranks_per_node"), and "variant", "case", "ranks", "hidden",
   * "top_k", "min_tokens", "max_tokens" and "num_experts", and flags such as "no_tokens" and
   * "repeated_ids". */
  const char* (*refuse)(tokenyard_params params);
  /* `group` lives until close. `state` is handed to call and close. */
  const char* (*open)(const tokenyard_group* group, tokenyard_params params, void** state);
  /* Work may still be running on the device when it returns. */
  const char* (*call)(void* state, const tokenyard_call* call);
  void (*close)(void* state);

  /* From version 2. A JSON object of the parameters in which builds of a library differ, such as
   * {"version": "0.1"}. They replace a case's, in each call that has them. May be NULL. */
  const char* stated_params;
} tokenyard_backend;

/* The one symbol to export. What it returns must live as long as the library. */
__attribute__((visibility("default"))) const tokenyard_backend* tokenyard_describe(void);

/* Both return NULL if there is none of that name. */

static inline const tokenyard_tensor* tokenyard_find_tensor(tokenyard_tensors list,
                                                            const char* name) {
  while (*list != NULL && strcmp((*list)->name, name) != 0) ++list;
  return *list;
}

static inline const tokenyard_param* tokenyard_find_param(tokenyard_params list, const char* name) {
  while (*list != NULL && strcmp((*list)->name, name) != 0) ++list;
  return *list;
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
