/* Linked into the traced program. It only buffers words; the tracer gives them their meaning. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tracer/target/events.h"

enum { kBufferWords = 1 << 13 };

static uint64_t buffer[kBufferWords];
static size_t used;
static int pipe_to_tracer;
static atomic_flag busy;
static _Thread_local int in_kernel;

static void flush(void) {
  const char* next = (const char*)buffer;
  for (size_t left = used * sizeof buffer[0]; left > 0;) {
    const ssize_t written = write(pipe_to_tracer, next, left);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) _exit(EXIT_FAILURE);
    next += written;
    left -= written;
  }
  used = 0;
}

void pqdse_emit(uint64_t word) {
  buffer[used++] = word;
  if (used == kBufferWords) flush();
}

/* Threads take turns, so that their words do not interleave. */
static void lock(void) {
  while (atomic_flag_test_and_set(&busy)) usleep(100);
}

void pqdse_enter(void) {
  if (in_kernel) abort(); /* a signal handler called the kernel */
  lock();
  in_kernel = 1;
  pqdse_emit(PQDSE_EVENT_CALL);
}

void pqdse_leave(void) {
  flush();
  in_kernel = 0;
  atomic_flag_clear(&busy);
}

void pqdse_operation(uint64_t number, uint64_t begins) {
  lock();
  pqdse_emit(PQDSE_EVENT_OPERATION);
  pqdse_emit(number);
  pqdse_emit(begins);
  atomic_flag_clear(&busy);
}

/* The kernel reached something that the tracer refuses. */
void pqdse_stop(void) {
  flush();
  _exit(EXIT_FAILURE);
}

static void report_name(uint64_t tag, const char* directory, const char* name) {
  lock();
  pqdse_emit(tag);
  for (const char* c = directory; *c; c++) pqdse_emit((unsigned char)*c);
  if (directory[0]) pqdse_emit('/');
  for (const char* c = name; *c; c++) pqdse_emit((unsigned char)*c);
  pqdse_emit(0);
  atomic_flag_clear(&busy);
}

static void report_input(const char* path) {
  char directory[PATH_MAX] = "";
  if (path && (path[0] == '/' || getcwd(directory, sizeof directory)))
    report_name(PQDSE_EVENT_FILE, directory, path);
}

void pqdse_before_getenv(const char* name) { report_name(PQDSE_EVENT_VARIABLE, "", name); }

void pqdse_before_fopen(const char* path, const char* mode) {
  if (mode[0] == 'r') report_input(path);
}

void pqdse_before_open(const char* path, int flags) {
  if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC)) report_input(path);
}

void pqdse_before_filebuf(const char* path, int mode) {
  enum { kIosIn = 8 }; /* in libstdc++ */
  if (mode & kIosIn) report_input(path);
}

/* The last words say where a crash happened. */
static void flush_and_die(int signal_number) {
  flush();
  raise(signal_number);
}

__attribute__((constructor(101))) static void start(void) {
  const char* descriptor = getenv("PQDSE_EVENTS");
  if (!descriptor) abort();
  pipe_to_tracer = (int)strtol(descriptor, NULL, 10);
  fcntl(pipe_to_tracer, F_SETFD, FD_CLOEXEC);
  const struct sigaction action = {.sa_handler = flush_and_die, .sa_flags = SA_RESETHAND | SA_NODEFER};
  const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++) sigaction(fatal[i], &action, NULL);
}

__attribute__((destructor(101))) static void finish(void) { flush(); }
