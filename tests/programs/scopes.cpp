// The C++ scope guards end their spans however the scope is left.
#include <edgeprof/eprof.h>

static int work(int id)
{
    EPROF_FRAME_SCOPE("main", id);
    EPROF_STAGE_SCOPE("work");
    EPROF_ZONE_SCOPE("outer");
    EPROF_LAYER_SCOPE(eprof_layer_site("net", 7, "CONV"));
    if (id % 3 == 0)
        return 1;
    EPROF_ZONE_SCOPE("inner");
    if (id % 3 == 1)
        throw id;
    return 0;
}

int main()
{
    for (int id = 0; id < 30; id++) {
        try {
            work(id);
        } catch (int) {
            EPROF_VALUE("thrown", id);
        }
    }
}
