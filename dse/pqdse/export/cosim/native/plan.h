/* What the random calls must know of one kernel. templates/random_calls.c.jinja fills it in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum pqdse_role {
  PQDSE_SCALAR,
  PQDSE_POINTER,  /* to a window of its own */
  PQDSE_POSITION, /* a second pointer into a window, such as its end */
  PQDSE_FIXED,    /* a function pointer, or what the driver derives */
};

struct pqdse_argument {
  const char* name;
  enum pqdse_role role;
  unsigned bits;
  unsigned window;
};

enum pqdse_overlap { PQDSE_NEVER, PQDSE_IN_PLACE, PQDSE_ANY };

struct pqdse_buffer {
  const char* name;
  void* global;  /* or null, if it is behind an argument */
  int argument;  /* or -1 */
  size_t before; /* it starts this far before its pointer */
  size_t bytes;  /* from that start */
  unsigned word; /* bytes */
  bool used;     /* by the hardware. If not, it may hold pointers that the driver follows */
  bool declared; /* so all of it may be read ahead */
  bool alone;    /* in its array */
  bool stays; /* as main placed it: an end pointer into its array may belong to any of that array's windows */
  const enum pqdse_overlap* overlaps; /* what must work, with each window */
  bool
      unreduced; /* it is masked modulo q, so the driver gives other words than the C for the same residues */
};

/* Why a call may end with an error status. */
enum pqdse_cause {
  PQDSE_SIZE = 1,
  PQDSE_OVERLAP = 2,
  PQDSE_INDEPENDENCE = 4,
  PQDSE_UNREACHED = 8,
  PQDSE_ALIGNMENT = 16
};

struct pqdse_plan {
  const struct pqdse_argument* arguments;
  unsigned argument_count;
  const struct pqdse_buffer* windows;
  unsigned window_count;
  bool keeps_state;
  /* The cause that a status stands for, or 0 if nothing excuses it. */
  unsigned (*cause)(uint32_t status);
  /* Stores the pointers that the kernel finds in memory. */
  void (*plant)(const uint64_t* arguments);
  uint64_t (*software)(const uint64_t* arguments);
  uint64_t (*hardware)(const uint64_t* arguments);
  /* Puts back the state that the driver keeps for the block. */
  void (*restart_driver)(void);
  int64_t modulus; /* of arithmetic shares, if inputs must be below it in size; otherwise 0 */
  bool is_signed;
};

extern const struct pqdse_plan pqdse_plan;

/* For `plant`. */
void pqdse_store(void* place, uint64_t pointer);

/* Told of each call that main makes. */
void pqdse_capture(const uint64_t* arguments);

#ifdef __cplusplus
}
#endif
