/* Ten million events for the report to read. Built with -pg and EPROF_ENABLED=0, the zones are the
 * same calls for uftrace. With the argument "frames", the events are frames, stages and a queue. */
#include <edgeprof/eprof.h>
#include <string.h>

enum { CALLS = 5000000, CALLS_A_ROUND = 5, EVENTS_A_FRAME = 8 };

static volatile unsigned sink = 1;

/* A little work of varying length, so that the durations differ. */
#define WORK()                                                                          \
    for (unsigned turns = (sink = sink * 1664525U + 1013904223U) >> 27; turns; turns--) \
    (void)sink

#define TIMED(name, body)                            \
    __attribute__((noinline)) static void name(void) \
    {                                                \
        EPROF_ZONE_BEGIN(#name);                     \
        body;                                        \
        EPROF_ZONE_END();                            \
    }

TIMED(describe, WORK())
TIMED(match, WORK())
TIMED(refine, WORK())
TIMED(track, (match(), refine()))
TIMED(step, (describe(), track()))

static void record_frames(void)
{
    for (int frame = 0; frame < 2 * CALLS / EVENTS_A_FRAME; frame++) {
        EPROF_FRAME_BEGIN("bench", frame);
        EPROF_STAGE("capture");
        WORK();
        EPROF_STAGE("pre");
        WORK();
        EPROF_ENQUEUE("to_infer", frame);
        EPROF_DEQUEUE("to_infer", frame);
        EPROF_STAGE("infer");
        WORK();
        EPROF_STAGE("post");
        WORK();
        EPROF_FRAME_END();
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "frames") == 0)
        record_frames();
    else
        for (int i = 0; i < CALLS / CALLS_A_ROUND; i++)
            step();
    return 0;
}
