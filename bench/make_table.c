/* Writes a generated stage timing table: an index and eight skewed stages, about 83 bytes a row. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double uniform(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(state >> 11) / 9007199254740992.0;
}

int main(int argc, char **argv)
{
    /* Several sit near 10 ms, so that the cells' widths cannot be predicted. */
    static const double typical_ms[] = {3, 2, 15, 9.5, 4.7, 11, 0.8, 1.5};
    long rows = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    puts("frame,capture,pre,infer,track,post,fuse,encode,publish");
    for (long row = 0; row < rows; row++) {
        printf("%ld", row);
        for (size_t i = 0; i < sizeof typical_ms / sizeof *typical_ms; i++) {
            double ms = typical_ms[i] * exp(0.3 * (uniform() + uniform() + uniform() - 1.5));
            long ns = lround(1e6 * (uniform() < 0.001 ? ms + 40 : ms));
            printf(",%ld.%06ld", ns / 1000000, ns % 1000000);
        }
        putchar('\n');
    }
    return ferror(stdout);
}
