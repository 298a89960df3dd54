/* The text report's part on zones and layers. */
#include <inttypes.h>
#include <math.h>

#include "host/render/screen.h"

enum { NAME_COLUMNS = 31, MOST_ZONES = 8, MOST_LAYERS = 5 };

static char *label_of(const struct zone_name *name, bool with_model)
{
    if (!name->model)
        return text_format("%s", name->name);
    return text_format("%s%s#%" PRIu64 " %s", with_model ? name->model : "",
                       with_model && *name->model ? " " : "", name->layer_index, name->name);
}

static int longest_first(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

/* Takes `times`, and returns the least that is among the `limit` longest. */
static double least_shown(double *times, size_t count, size_t limit)
{
    qsort(times, count, sizeof *times, longest_first);
    double least = limit < count ? times[limit - 1] : -INFINITY;
    free(times);
    return least;
}

/* Layers have their own table, unless zones hang below them. */
static bool belongs_in_tree(const struct results *results, const struct zone_node *node)
{
    return !node->zone->name->model ||
           (node < &VEC_LAST(results->zone_tree) && node[1].zone->parent == node->zone);
}

static void show_node(struct screen *screen, const struct zone_node *node)
{
    const struct zone_totals *totals = &node->totals;
    char *label = label_of(node->zone->name, false);
    screen_name(screen, label, 2 * node->zone->depth, NAME_COLUMNS);
    fprintf(screen->out, " %10zu %10s %10s %10s\n", totals->count,
            time_figure(totals->count ? totals->total : NAN).text,
            time_figure(totals->count ? totals->self : NAN).text, time_figure(totals->mean).text);
    free(label);
}

static void show_tree(struct screen *screen, const struct results *results)
{
    size_t count = 0, shown = 0;
    double *times = allocate(results->zone_tree.count, sizeof *times);
    VEC_EACH(node, results->zone_tree)
        if (belongs_in_tree(results, node))
            times[count++] = node->totals.total;
    size_t limit = screen_limit(screen, count, MOST_ZONES);
    double least = least_shown(times, count, limit);
    if (!count)
        return;
    screen_section(screen);
    fprintf(screen->out, "%-*s %10s %10s %10s %10s\n", NAME_COLUMNS, "zone", "count", "total",
            "self", "mean");
    /* A zone that never ended has no time, but its children need it above them. */
    VEC_EACH(node, results->zone_tree) {
        if (belongs_in_tree(results, node) &&
            (node->totals.total >= least || !node->totals.count) && shown < limit) {
            show_node(screen, node);
            shown++;
        }
    }
    screen_more(screen, count - shown, "zones");
}

static void show_layers(struct screen *screen, const struct results *results)
{
    size_t count = results->layers.count, limit = screen_limit(screen, count, MOST_LAYERS),
           shown = 0;
    if (!count)
        return;
    double *times = allocate(count, sizeof *times);
    double slowest = 0;
    for (size_t i = 0; i < count; i++) {
        times[i] = results->layers.items[i].summary.sum;
        slowest = fmax(slowest, results->layers.items[i].summary.p99);
    }
    screen_choose_unit(screen, slowest);
    double least = least_shown(times, count, limit);
    screen_section(screen);
    fprintf(screen->out, "%-*s %10s %10s %10s %10s\n", NAME_COLUMNS,
            with_unit(screen, "layer").text, "count", "share", "p50", "p99");
    VEC_EACH(layer, results->layers) {
        const struct summary *summary = &layer->summary;
        if (summary->sum < least || shown == limit)
            continue;
        char *label = label_of(layer->name, true);
        screen_name(screen, label, 0, NAME_COLUMNS);
        fprintf(screen->out, " %10zu %10s %10s %10s\n", summary->count,
                percent_figure(layer->share).text,
                percentile_figure(screen, summary->p50, 0.50, summary->count).text,
                percentile_figure(screen, summary->p99, 0.99, summary->count).text);
        free(label);
        shown++;
    }
    screen_more(screen, count - shown, "layers");
}

void show_zones(struct screen *screen, const struct results *results)
{
    show_tree(screen, results);
    show_layers(screen, results);
}
