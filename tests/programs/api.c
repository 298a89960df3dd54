/* Each part of the API, on one thread. */
#include <dlfcn.h>
#include <errno.h>

#include "scenarios.h"

void scenario_plain(const char *argument)
{
    frames(0, number(argument));
}

/* Prints the clock before and after each event, which brackets every true duration. */
void scenario_timed(const char *argument)
{
    for (long id = 0; id < number(argument); id++) {
        int64_t at[6];
        at[0] = now_ns();
        EPROF_FRAME_BEGIN("main", id);
        EPROF_STAGE("short");
        at[1] = now_ns();
        spin_us(200);
        at[2] = now_ns();
        EPROF_STAGE("long");
        at[3] = now_ns();
        usleep(2000 + 100 * (unsigned)(id % 7));
        at[4] = now_ns();
        EPROF_FRAME_END();
        at[5] = now_ns();
        for (int i = 0; i < 6; i++)
            printf("%" PRId64 "%c", at[i], i < 5 ? ' ' : '\n');
    }
}

static void run_layers(void)
{
    for (uint32_t index = 0; index < 3; index++) {
        char op[16];
        snprintf(op, sizeof op, "%s", index == 1 ? "POOL" : "CONV");
        eprof_site *site = eprof_layer_site("net", index, op);
        CHECK(site == eprof_layer_site("net", index, op));
        op[0] = '?';
        EPROF_LAYER_BEGIN(site);
        EPROF_LAYER_END();
    }
}

void scenario_everything(const char *argument)
{
    (void)argument;
    errno = EDOM;
    for (uint64_t round = 0; round < 10; round++) {
        const uint64_t ids[3] = {UINT64_MAX - 3 * round, UINT64_MAX - 3 * round - 1,
                                 UINT64_MAX - 3 * round - 2};
        EPROF_FRAME_BEGIN_BATCH("batched", ids, 3);
        EPROF_STAGE("gather");
        EPROF_ENQUEUE_BATCH("to_net", ids, 3);
        EPROF_DEQUEUE_BATCH("to_net", ids, 3);
        EPROF_STAGE("infer");
        run_layers();
        EPROF_FRAME_END();

        EPROF_FRAME_BEGIN_AT("stamped", round, now_ns() - 5000000);
        EPROF_SITE_MARK(eprof_named_site(EPROF_KIND_STAGE, "named at run time"));
        EPROF_VALUE("signed", round % 2 ? INT64_MIN : (int64_t)round);
        EPROF_SITE_VALUE(eprof_named_site(EPROF_KIND_VALUE, "round"), round);
        EPROF_STAGE_END();
        EPROF_FRAME_END();

        EPROF_SITE_MARK_ID(eprof_named_site(EPROF_KIND_FRAME, "named pipeline"), round);
        EPROF_FRAME_END();
    }
    CHECK(errno == EDOM);
}

/* Sites with ids of one, two and three bytes, in runs close enough for the vector encoder. */
void scenario_many_names(const char *argument)
{
    for (long i = 0; i < number(argument); i++) {
        char name[32];
        snprintf(name, sizeof name, "zone %ld", i);
        eprof_site *site = eprof_named_site(EPROF_KIND_ZONE, name);
        for (long repeat = 0; repeat <= i % 50; repeat++) {
            EPROF_SITE_MARK(site);
            EPROF_ZONE_END();
        }
    }
}

void scenario_forever(const char *argument)
{
    (void)argument;
    for (long id = 0;; id++) {
        frames(id, 1);
        if (id == 0)
            printf("started %d\n", getpid());
        usleep(1000);
    }
}

void scenario_plugin(const char *argument)
{
    for (long id = 0; id < 5; id++) {
        void *plugin = dlopen(argument, RTLD_NOW);
        CHECK(plugin);
        void (*work)(void) = (void (*)(void))dlsym(plugin, "plugin_work");
        EPROF_FRAME_BEGIN("main", id);
        EPROF_ZONE_BEGIN("host");
        work();
        EPROF_ZONE_END();
        EPROF_FRAME_END();
        dlclose(plugin);
    }
}
