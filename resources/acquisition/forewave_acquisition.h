/* The interface through which Forewave acquires data sets from a shared library.
 *
 * Forewave loads the library in a process of its own, and calls it from one thread: forewave_open once,
 * forewave_next until the end, and then forewave_close. All text is UTF-8.
 */
#ifndef FOREWAVE_ACQUISITION_H
#define FOREWAVE_ACQUISITION_H

#include <stdint.h>

#ifdef _WIN32
#define FOREWAVE_EXPORT __declspec(dllexport)
#else
#define FOREWAVE_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define FOREWAVE_VERSION 1

enum {
    FOREWAVE_OK = 0,
    FOREWAVE_END = 1,     /* there are no more sets */
    FOREWAVE_BAD_SET = 2, /* this set is lost, and the run goes on */
    FOREWAVE_FAILED = -1  /* nothing more can be acquired */
};

/* The library owns the memory, which must stay valid until its next call. */
typedef struct {
    const char *name; /* or NULL, for "Set 1", "Set 2", ... */
    int64_t count;    /* of samples */
    const double *y;  /* NaN marks a gap */
    const double *x;  /* evenly spaced; or NULL, to use the next two */
    double x_first;   /* 0 unless you set it */
    double x_step;    /* 1 unless you set it */
} forewave_set;

/* Get ready. `version` is the caller's FOREWAVE_VERSION, and `argument` is the user's text, which may be empty.
 * Set *sets if their number is known: it gives the time left. Returns FOREWAVE_OK or FOREWAVE_FAILED. */
FOREWAVE_EXPORT int forewave_open(int version, const char *argument, int64_t *sets);

/* Fill in the next data set. It may wait for it, up to the user's timeout. Returns any of the four codes. */
FOREWAVE_EXPORT int forewave_next(forewave_set *set);

/* Release the instrument. It is not called after a failed forewave_open, a crash or a hang. */
FOREWAVE_EXPORT void forewave_close(void);

/* Why the last call returned FOREWAVE_BAD_SET or FOREWAVE_FAILED. */
FOREWAVE_EXPORT const char *forewave_error(void);

#ifdef __cplusplus
}
#endif

#endif
