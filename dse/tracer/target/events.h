/* What the traced program sends to the tracer: 64-bit words on a pipe. Between calls of the top function each
 * record starts with one of these tags. Inside a call, the probes of each block say what follows its number.
 */
#pragma once

#define PQDSE_EVENT_CALL 0xca11ca11ca11ca11u
#define PQDSE_EVENT_FILE 0xf11ef11ef11ef11eu      /* then a path, one byte per word, ending in 0 */
#define PQDSE_EVENT_OPERATION 0x09e209e209e209e2u /* then its number, and whether it begins or ends */
#define PQDSE_EVENT_VARIABLE 0xe2f0e2f0e2f0e2f0u  /* then the name of an environment variable, likewise */
