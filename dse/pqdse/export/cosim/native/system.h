/* The simulated system, as the driver and the programs around it see it. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* system.cpp, which is compiled with each design. */
extern const unsigned pqdse_address_bits;
void pqdse_power_on(uint32_t noise); /* the seed of the memory's random delays, or 0 for none */
uint32_t pqdse_read(uint32_t offset);
void pqdse_write(uint32_t offset, uint32_t value);
uint32_t pqdse_random(void);              /* for masks. It repeats from run to run */
uint64_t pqdse_cycles(void);              /* of the last call */
void pqdse_limit_cycles(uint64_t cycles); /* from now, after which the simulation breaks off */

/* host_memory.cpp */
uint64_t pqdse_bus_address(uintptr_t address);
uint64_t pqdse_lend(uintptr_t address, uintptr_t bytes); /* the same, of the driver's own memory */

/* cosim.cpp or random_calls.cpp */
void pqdse_acquire(void);
void pqdse_release(void);
void pqdse_fail(uint32_t status);
__attribute__((noreturn)) void pqdse_break_off(const char* reason);

#ifdef __cplusplus
}
#endif
