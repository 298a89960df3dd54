/* The demo's source of images: a generated scene, or the pictures in a folder. */
#ifndef DEMO_CAMERA_H
#define DEMO_CAMERA_H

#include <apriltag.h>
#include <glob.h>
#include <stdbool.h>

enum { SCENE_WIDTH = 640, SCENE_HEIGHT = 480, SCENE_TAGS = 4 };

struct camera {
    image_u8_t *tags[SCENE_TAGS];
    glob_t files; /* none for the generated scene */
};

/* `folder` is NULL for the generated scene. On failure these say why on standard error. */
bool camera_open(struct camera *camera, apriltag_family_t *family, const char *folder);
image_u8_t *camera_capture(const struct camera *camera, unsigned frame);
void camera_close(struct camera *camera);

/* scene.c: tags that drift and turn through noise, and now and then through clutter. */
image_u8_t *scene_draw(image_u8_t *const tags[SCENE_TAGS], unsigned frame);

#endif
