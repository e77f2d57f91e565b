/* An instrument that gives damped sinusoids, each a little higher in pitch. Its argument is the number of sets.
 *
 *   cc -shared -fPIC -o example.so example.c -lm      (Windows: cl /LD example.c)
 *   forewave batch --library ./example.so --argument 20 --order 2 -o out.xlsx
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "forewave_acquisition.h"

#define POINTS 512
#define STEP 0.001

static long wanted, given;
static double samples[POINTS];
static char name[32];
static const char *problem = "";

int forewave_open(int version, const char *argument, int64_t *sets) {
    if (version != FOREWAVE_VERSION) {
        problem = "This library was built for another version of the interface.";
        return FOREWAVE_FAILED;
    }
    wanted = *argument ? strtol(argument, NULL, 10) : 10;
    if (wanted < 1) {
        problem = "The argument must be the number of sets, such as 20.";
        return FOREWAVE_FAILED;
    }
    given = 0;
    *sets = wanted;
    return FOREWAVE_OK;
}

int forewave_next(forewave_set *set) {
    if (given == wanted) return FOREWAVE_END;
    given++;
    for (int i = 0; i < POINTS; i++) samples[i] = exp(-2 * i * STEP) * sin((100.0 + given) * i * STEP);
    snprintf(name, sizeof name, "Shot %ld", given);
    set->name = name;
    set->count = POINTS;
    set->y = samples;
    set->x_step = STEP;
    return FOREWAVE_OK;
}

void forewave_close(void) {}

const char *forewave_error(void) { return problem; }
