#include "host/trace/queue.h"

enum entry_state {
    WAITING,
    OVERTAKEN,       /* a later frame has left; dropped, unless it still comes out */
    OVERTAKEN_BLIND, /* the same, but its own dequeue may be among lost events */
    TAKEN
};

struct queue_entry {
    struct open_frame *frame;
    struct stage *wait;
    int64_t time;
    enum entry_state state;
    bool replaced; /* its id now stands for a newer frame */
    const void *taker;
    struct queue_entry *newer;
};

static void retire(struct queue_entry *entry)
{
    if (entry->state == OVERTAKEN) {
        entry->frame->dropped = true;
        VEC_ADD(entry->wait->dropped_rows) = entry->frame->row;
    } else if (entry->state != TAKEN) {
        entry->frame->doubtful = true;
    }
    open_frame_release(entry->frame);
    free(entry);
}

static bool is_overtaken(const struct queue_entry *entry)
{
    return entry->state == OVERTAKEN || entry->state == OVERTAKEN_BLIND;
}

void queue_put(struct queue *queue, struct open_frame *frame, struct stage *wait, int64_t time)
{
    if (!queue->pipeline)
        queue->pipeline = frame->pipeline;
    else if (queue->pipeline != frame->pipeline)
        queue->clashes_with = frame->pipeline;

    struct queue_entry *entry = allocate(1, sizeof *entry),
                       *older = map_get(&queue->by_id, frame->id, 0);
    *entry = (struct queue_entry){.frame = frame, .wait = wait, .time = time};
    frame->references++;
    map_put(&queue->by_id, frame->id, 0, entry);
    *(queue->newest ? &queue->newest->newer : &queue->oldest) = entry;
    queue->newest = entry;
    if (!older)
        return;
    /* Two pipelines' frames under one id: a dequeue could mean either. */
    if (older->state != TAKEN && older->frame->pipeline != frame->pipeline)
        older->frame->doubtful = frame->doubtful = true;
    older->replaced = true;
    if (is_overtaken(older))
        retire(older);
}

static void overtake_up_to(struct queue *queue, const struct queue_entry *leaving,
                           int64_t lost_until)
{
    for (struct queue_entry *entry = queue->oldest, *newer; entry != leaving; entry = newer) {
        newer = entry->newer;
        entry->state = lost_until >= entry->time ? OVERTAKEN_BLIND : OVERTAKEN;
        if (entry->replaced)
            retire(entry);
    }
    queue->oldest = leaving->newer;
    if (!queue->oldest)
        queue->newest = NULL;
}

static void remember_left(struct queue *queue, struct queue_entry *entry)
{
    struct queue_entry **slot = &queue->left[queue->left_count++ % QUEUE_MEMORY];
    if (*slot) {
        if (!(*slot)->replaced)
            map_remove(&queue->by_id, (*slot)->frame->id, 0);
        retire(*slot);
    }
    *slot = entry;
}

struct open_frame *queue_take(struct queue *queue, uint64_t id, const void *taker, int64_t time,
                              int64_t lost_until)
{
    struct queue_entry *entry = map_get(&queue->by_id, id, 0);
    /* After a loss, an old entry may only share its id with the frame that is really leaving. */
    if (entry && entry->state != WAITING && lost_until >= entry->time) {
        entry->frame->doubtful = true;
        return NULL;
    }
    if (!entry || entry->taker == taker) {
        /* One thread took it twice, so two frames had this id, and the first match may be wrong. */
        if (entry)
            entry->frame->doubtful = true;
        queue->unmatched += lost_until == INT64_MIN;
        return NULL;
    }
    if (entry->state == WAITING)
        overtake_up_to(queue, entry, lost_until);
    if (entry->state != TAKEN)
        remember_left(queue, entry);
    entry->state = TAKEN;
    entry->taker = taker;
    open_frame_add_stage(entry->frame, entry->wait, entry->time, time);
    return entry->frame;
}

void queue_free(struct queue *queue)
{
    for (size_t i = 0; i < queue->by_id.capacity; i++) {
        struct queue_entry *entry = queue->by_id.slots[i].value;
        if (entry && is_overtaken(entry))
            retire(entry);
    }
    for (struct queue_entry *entry = queue->oldest, *newer; entry; entry = newer) {
        newer = entry->newer;
        retire(entry);
    }
    for (size_t i = 0; i < QUEUE_MEMORY; i++)
        if (queue->left[i])
            retire(queue->left[i]);
    map_free(&queue->by_id);
    free(queue);
}
