#include "support/scene.h"

#include <stdio.h>

struct scene scene_new(void)
{
    struct capture *capture = capture_new();
    capture->summary.source = SOURCE_TRACE;
    capture->summary.device = 0;
    uint32_t python = builder_named_process(capture, LAYER_PYTHON, "Python", NO_INDEX);
    uint32_t cann = builder_named_process(capture, LAYER_CANN, "CANN", NO_INDEX);
    uint32_t hardware = builder_named_process(capture, LAYER_HARDWARE, "Ascend Hardware", 0);
    struct scene scene = {capture};
    scene.python = builder_numbered_track(capture, python, "Thread", 100, NO_INDEX);
    scene.python_calls = builder_numbered_track(capture, cann, "Thread", 100, NO_INDEX);
    scene.queue = builder_numbered_track(capture, python, "Thread", 101, NO_INDEX);
    scene.queue_calls = builder_numbered_track(capture, cann, "Thread", 101, NO_INDEX);
    scene.bystander = builder_numbered_track(capture, python, "Thread", 102, NO_INDEX);
    scene.stream = builder_numbered_track(capture, hardware, "Stream", 2, 0);
    return scene;
}

uint32_t scene_slice(struct scene *scene, uint32_t track, enum role role, const char *name,
                     int64_t start_us, int64_t duration_us)
{
    struct slice slice = {start_us * US, duration_us * US,
                          store_intern_string(scene->capture->store, name), .track = track,
                          .role = role};
    uint32_t id = builder_add_slice(scene->capture, &slice, NO_VALUE, text_of(scene->args));
    scene->args = NULL;
    return id;
}

struct kernel *scene_kernel(struct scene *scene, const char *name, int64_t start_us,
                            int64_t duration_us)
{
    struct kernel kernel = kernel_unknown();
    kernel.slice = scene_slice(scene, scene->stream, ROLE_KERNEL, name, start_us, duration_us);
    kernel.name = scene->capture->slices.items[kernel.slice].name;
    kernel.start_ns = start_us * US;
    kernel.duration_ns = duration_us * US;
    kernel.device = 0;
    array_add(&scene->capture->kernels, kernel);
    return array_last(&scene->capture->kernels);
}

uint32_t scene_launch(struct scene *scene, const char *op, int64_t issued_us, int64_t launched_us,
                      int64_t start_us, int64_t duration_us)
{
    uint32_t first = scene_slice(scene, scene->python, ROLE_OPERATOR, op, issued_us - 10, 10);
    scene_slice(scene, scene->python, ROLE_ENQUEUE, "Enqueue", issued_us - 2, 1);
    scene_slice(scene, scene->queue, ROLE_DEQUEUE, "Dequeue", issued_us, launched_us - issued_us);
    scene_slice(scene, scene->queue_calls, ROLE_CALL, "Node@launch", launched_us - 1, 1);
    scene_kernel(scene, "kernel", start_us, duration_us);
    scene->next_key++;
    for (size_t id = first + 1; id < scene->capture->keys.count; id++) {
        scene->capture->keys.items[id] = scene->next_key;
    }
    return first;
}

void scene_step(struct scene *scene, unsigned number, int64_t start_us, int64_t duration_us)
{
    char name[32];
    snprintf(name, sizeof name, "ProfilerStep#%u", number);
    scene_slice(scene, scene->python, ROLE_OPERATOR, name, start_us, duration_us);
}

void scene_memory(struct scene *scene, int64_t time_us, int64_t bytes)
{
    uint32_t component = store_intern_string(scene->capture->store, "PTA");
    array_add(&scene->capture->memory_records,
              (struct memory_record){time_us * US, bytes, NO_VALUE, NO_VALUE, component, 0});
}

struct capture *scene_analyse(struct scene *scene)
{
    struct analysis_settings settings = analysis_settings_default();
    analyses_of_capture(scene->capture, &settings);
    return scene->capture;
}
