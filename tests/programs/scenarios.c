#include "scenarios.h"

#include <string.h>

static const char *own_path;

void exec_scenario(const char *name, const char *argument)
{
    const char *emulator = getenv("EDGEPROF_EMULATOR");
    if (emulator)
        execlp(emulator, emulator, own_path, name, argument, (char *)NULL);
    else
        execl(own_path, own_path, name, argument, (char *)NULL);
    CHECK(0);
}

int main(int argc, char **argv)
{
#define ENTRY(name) {#name, scenario_##name},
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } table[] = {SCENARIOS(ENTRY)};
    own_path = argv[0];
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argc > 1 && i < sizeof table / sizeof *table; i++) {
        if (strcmp(argv[1], table[i].name) == 0) {
            table[i].run(argc > 2 ? argv[2] : "0");
            return 0;
        }
    }
    return 99;
}
