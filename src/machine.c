#include "machine.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <R_ext/Memory.h>
#include <R_ext/Utils.h>
#include <Rinternals.h>

static bool avx2;
static long loading_process;
#ifdef _OPENMP
static int processors;
#endif

void machine_init(void) {
  loading_process = (long)getpid();
#ifdef _OPENMP
  processors = omp_get_num_procs();
#endif
#ifdef MACHINE_AVX2
  const char *allowed = getenv("SERIESBAYES_AVX2");
  avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         !(allowed && strcmp(allowed, "false") == 0);
#endif
}

bool machine_has_avx2(void) { return avx2; }

#ifdef _OPENMP
/* The first number in an environment variable, or `otherwise`. */
static int variable_count(const char *name, int otherwise) {
  const char *text = getenv(name);
  const long count = text ? strtol(text, NULL, 10) : 0;
  return count > 0 && count < INT_MAX ? (int)count : otherwise;
}

static int allowed_threads(void) {
  int threads = Rf_asInteger(Rf_GetOption1(Rf_install("seriesbayes.threads")));
  if (threads < 1)
    threads = variable_count("OMP_NUM_THREADS", 2);
  const int limit = variable_count("OMP_THREAD_LIMIT", INT_MAX);
  threads = threads < limit ? threads : limit;
  return threads < processors ? threads : processors;
}
#else
static int allowed_threads(void) { return 1; }
#endif

int machine_threads(ptrdiff_t tasks) {
  /* OpenMP's thread pool does not survive a fork. */
  if (tasks < 2 || (long)getpid() != loading_process)
    return 1;
  const int threads = allowed_threads();
  return tasks < threads ? (int)tasks : threads;
}

#ifdef __ELF__
/* These are null unless R's BLAS is OpenBLAS. */
extern int openblas_get_parallel(void) __attribute__((weak));
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int threads) __attribute__((weak));

int machine_blas_threads(int threads) {
  if (!openblas_get_parallel || openblas_get_parallel() == 0)
    return 0;
  const int before = openblas_get_num_threads();
  if (threads > 0 && threads != before)
    openblas_set_num_threads(threads);
  return before;
}
#else
int machine_blas_threads(int threads) {
  (void)threads;
  return 0;
}
#endif

static ptrdiff_t tasks_in(double operations, double cost) {
  return 1 + (ptrdiff_t)(operations / (cost + 1));
}

static void run_on(int threads, bool blas, machine_task task,
                   const void *context, ptrdiff_t tasks, double cost) {
  const ptrdiff_t stride = threads * tasks_in(1e8, cost);
  for (ptrdiff_t first = 0; first < tasks; first += stride) {
    const ptrdiff_t end = first + stride < tasks ? first + stride : tasks;
    const int blas_threads = blas ? machine_blas_threads(1) : 0;
#ifdef _OPENMP
    if (threads > 1) {
#pragma omp parallel for num_threads(threads)                                  \
    schedule(dynamic, tasks_in(2e4, cost))
      for (ptrdiff_t i = first; i < end; i++)
        task(context, i, omp_get_thread_num());
    } else
#endif
      for (ptrdiff_t i = first; i < end; i++)
        task(context, i, 0);
    if (blas)
      machine_blas_threads(blas_threads);
    R_CheckUserInterrupt();
  }
}

static int worthwhile_threads(ptrdiff_t tasks, double cost) {
  return cost * (double)tasks < 2e5 ? 1 : machine_threads(tasks);
}

void machine_run(machine_task task, const void *context, ptrdiff_t tasks,
                 double cost) {
  run_on(worthwhile_threads(tasks, cost), false, task, context, tasks, cost);
}

void machine_run_blas(machine_task task, const void *context, ptrdiff_t tasks,
                      double cost) {
  const bool left =
      Rf_asLogical(Rf_GetOption1(Rf_install("seriesbayes.threaded_blas"))) == 1;
  run_on(left ? 1 : worthwhile_threads(tasks, cost), !left, task, context,
         tasks, cost);
}

int machine_parts(ptrdiff_t points) {
  if (points < 100000)
    return 1;
  if (points < 32000000)
    return points < 8000000 ? 2 : 4;
  return points < 256000000 ? 8 : MOST_PARTS;
}

void *workspace(size_t count, size_t size) {
  const size_t bytes = count * size, line = 64;
  char *start = R_alloc(bytes + line, 1);
  return memset(start + (line - (uintptr_t)start % line) % line, 0, bytes);
}
