/* Included before the exported driver, so that it drives the simulated block. */
#pragma once

#include "system.h"

#define PQDSE_FUNCTION pqdse_hardware
#define PQDSE_READ(offset) pqdse_read(offset)
#define PQDSE_WRITE(offset, value) pqdse_write(offset, value)
#define PQDSE_BUS_ADDRESS(address) pqdse_bus_address(address)
#define PQDSE_LEND(array) pqdse_lend((uintptr_t)(array), sizeof(array))
#define PQDSE_RANDOM() pqdse_random()
#define PQDSE_ACQUIRE() pqdse_acquire()
#define PQDSE_RELEASE() pqdse_release()
#define PQDSE_FAIL(status) pqdse_fail(status)
