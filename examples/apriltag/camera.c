#include "camera.h"

#include <limits.h>
#include <stb/stb_image.h>
#include <stdio.h>
#include <string.h>

/* The folder's own name must not be read as a pattern. */
static bool list_images(const char *folder, glob_t *files)
{
    char pattern[2 * PATH_MAX + 128], *at = pattern;
    for (size_t i = 0; folder[i] && i < PATH_MAX; i++) {
        if (strchr("*?[]{}\\", folder[i]))
            *at++ = '\\';
        *at++ = folder[i];
    }
    snprintf(at, 128, "/*.{png,PNG,jpg,JPG,jpeg,JPEG,pgm,PGM,ppm,PPM,bmp,BMP}");
    return glob(pattern, GLOB_BRACE, NULL, files) == 0;
}

bool camera_open(struct camera *camera, apriltag_family_t *family, const char *folder)
{
    *camera = (struct camera){0};
    if (folder && !list_images(folder, &camera->files)) {
        fprintf(stderr, "%s: no PNG, JPEG, PGM, PPM or BMP image is in this folder\n", folder);
        return false;
    }
    for (int id = 0; id < SCENE_TAGS; id++)
        camera->tags[id] = apriltag_to_image(family, id);
    return true;
}

static image_u8_t *load(const char *path)
{
    int width, height, channels;
    unsigned char *grey = stbi_load(path, &width, &height, &channels, 1);
    if (!grey || width < 16 || height < 16) {
        fprintf(stderr, "%s: cannot use this image: %s\n", path,
                grey ? "it is under 16 pixels across" : stbi_failure_reason());
        stbi_image_free(grey);
        return NULL;
    }
    image_u8_t *image = image_u8_create(width, height);
    for (ptrdiff_t y = 0; y < height; y++)
        memcpy(image->buf + y * image->stride, grey + y * width, (size_t)width);
    stbi_image_free(grey);
    return image;
}

image_u8_t *camera_capture(const struct camera *camera, unsigned frame)
{
    if (camera->files.gl_pathc)
        return load(camera->files.gl_pathv[frame % camera->files.gl_pathc]);
    return scene_draw(camera->tags, frame);
}

void camera_close(struct camera *camera)
{
    globfree(&camera->files);
    for (int id = 0; id < SCENE_TAGS; id++)
        image_u8_destroy(camera->tags[id]);
}
