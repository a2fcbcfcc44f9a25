#include "npuscope/model/allocation.h"

#include "npuscope/base/map.h"
#include "npuscope/base/sort.h"

int memory_record_order(const void *a, const void *b, const void *context)
{
    (void)context;
    const struct memory_record *x = a;
    const struct memory_record *y = b;
    int order = COMPARE(map_pair(x->device, x->component), map_pair(y->device, y->component));
    return order ? order : COMPARE(x->time_ns, y->time_ns);
}
