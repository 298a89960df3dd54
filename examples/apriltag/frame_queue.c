#include "frame_queue.h"

void frame_queue_push(struct frame_queue *queue, struct frame frame)
{
    pthread_mutex_lock(&queue->mutex);
    if (queue->pushed - queue->popped == QUEUE_DEPTH)
        image_u8_destroy(queue->frames[queue->popped++ % QUEUE_DEPTH].image);
    queue->frames[queue->pushed++ % QUEUE_DEPTH] = frame;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
}

bool frame_queue_pop(struct frame_queue *queue, struct frame *frame)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->pushed == queue->popped && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    bool has_frame = queue->pushed != queue->popped;
    if (has_frame)
        *frame = queue->frames[queue->popped++ % QUEUE_DEPTH];
    pthread_mutex_unlock(&queue->mutex);
    return has_frame;
}

void frame_queue_close(struct frame_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->closed = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
}
