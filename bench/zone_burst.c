/* Five million zones back to back, or the floor that they are measured against: two counter reads
 * and two stores. Prints the loop's wall time for a pair, in nanoseconds. */
#include <edgeprof/eprof.h>
#include <stdio.h>
#include <string.h>

#include "recorder/ports/linux/collect/clock.h"

enum { PAIRS = 5000000, FLOOR_WORDS = 4096 };

__attribute__((noinline)) static void run_floor(void)
{
    static volatile uint64_t stamps[FLOOR_WORDS]; /* stays in the first-level cache */
    for (unsigned i = 0; i < 2 * PAIRS; i += 2) {
        stamps[i % FLOOR_WORDS] = counter_read();
        stamps[i % FLOOR_WORDS + 1] = counter_read();
    }
    (void)stamps[0];
}

__attribute__((noinline)) static void run_zones(void)
{
    for (int i = 0; i < PAIRS; i++) {
        EPROF_ZONE_BEGIN("zone");
        EPROF_ZONE_END();
    }
}

__attribute__((noinline)) static void run_layers(void)
{
    eprof_site *site = eprof_layer_site("model", 0, "CONV_2D");
    for (int i = 0; i < PAIRS; i++) {
        EPROF_LAYER_BEGIN(site);
        EPROF_LAYER_END();
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "zones";
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    if (strcmp(mode, "floor") == 0)
        run_floor();
    else if (strcmp(mode, "layers") == 0)
        run_layers();
    else
        run_zones();
    printf("%.3f\n", (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / PAIRS);
    return 0;
}
