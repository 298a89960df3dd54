#include <edgeprof/eprof.h>

__attribute__((visibility("default"))) void plugin_work(void)
{
    EPROF_STAGE("plugin stage");
    EPROF_ZONE_BEGIN("plugin zone");
    EPROF_ZONE_END();
}
