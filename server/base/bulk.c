/* Bulk blocks. A small one is on the heap, a large one is an anonymous mapping, and past the budget
 * it maps an unlinked file, whose pages the kernel can write out and which no heap limit counts. */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "npuscope/base/array.h"
#include "npuscope/base/memory.h"
#include "npuscope/base/thread.h"

enum {
    MAPPED_FROM_BYTES = 1 << 20
};

enum backing {
    ON_HEAP,
    ANONYMOUS,
    IN_FILE
};

struct header {
    _Alignas(16) size_t size; /* With the header. */
    enum backing backing;
    int descriptor;
};

static char spill_directory[PATH_MAX];
static size_t spill_budget_bytes = SIZE_MAX;
static atomic_size_t anonymous_bytes;

void bulk_spill_to(const char *directory, size_t budget_bytes)
{
    snprintf(spill_directory, sizeof spill_directory, "%s", directory);
    spill_budget_bytes = budget_bytes;
}

static _Noreturn void spill_failed(void)
{
    fprintf(stderr, "npuscope: no room for working files in %s\n", spill_directory);
    _exit(SPILL_EXIT_STATUS);
}

/* Claims the disk blocks now: a full disk would otherwise be a SIGBUS on first touch. */
static void extend_file(int descriptor, size_t size)
{
    if (posix_fallocate(descriptor, 0, (off_t)size) != 0) {
        spill_failed();
    }
}

static int open_spill_file(size_t size)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/spill-XXXXXX", spill_directory);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) {
        spill_failed();
    }
    unlink(path);
    extend_file(descriptor, size);
    return descriptor;
}

static enum backing choose_backing(const struct header *old, size_t size)
{
    enum backing least = old ? old->backing : ON_HEAP;
    if (least == IN_FILE || (least == ON_HEAP && size < MAPPED_FROM_BYTES)) {
        return least;
    }
    size_t others = anonymous_bytes - (least == ANONYMOUS ? old->size : 0);
    return others + size <= spill_budget_bytes ? ANONYMOUS : IN_FILE;
}

static struct header *create(enum backing backing, size_t size)
{
    int descriptor = backing == IN_FILE ? open_spill_file(size) : -1;
    struct header *header;
    if (backing == ON_HEAP) {
        header = memory_new(size, 1);
    } else {
        int flags = backing == IN_FILE ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
        header = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
        if (header == MAP_FAILED) {
            memory_exhausted();
        }
    }
    if (backing == ANONYMOUS) {
        anonymous_bytes += size;
        madvise(header, size, MADV_HUGEPAGE); /* Only a hint: it saves most page faults. */
    }
    *header = (struct header){size, backing, descriptor};
    return header;
}

static struct header *resize_in_place(struct header *header, size_t size)
{
    size_t old_size = header->size;
    if (header->backing == ON_HEAP) {
        header = realloc(header, size);
    } else {
        if (header->backing == IN_FILE) {
            extend_file(header->descriptor, size);
        } else {
            anonymous_bytes += size - old_size;
        }
        header = mremap(header, old_size, size, MREMAP_MAYMOVE);
    }
    if (!header || header == MAP_FAILED) {
        memory_exhausted();
    }
    header->size = size;
    return header;
}

void *bulk_new(size_t count, size_t item_size)
{
    return bulk_resize(NULL, count, item_size);
}

void *bulk_copy(const void *items, size_t count, size_t item_size)
{
    return items && count > 0 ? memcpy(bulk_new(count, item_size), items, count * item_size) : NULL;
}

void *bulk_resize(void *block, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        memory_exhausted();
    }
    size += sizeof(struct header);

    struct header *old = block ? (struct header *)block - 1 : NULL;
    enum backing backing = choose_backing(old, size);
    if (old && old->backing == backing) {
        return resize_in_place(old, size) + 1;
    }
    struct header *header = create(backing, size);
    if (old) {
        memcpy(header + 1, block, (old->size < size ? old->size : size) - sizeof *old);
        bulk_free(block);
    }
    return header + 1;
}

static void release_file(void *block)
{
    struct header *header = block;
    close(header->descriptor);
    munmap(header, header->size);
}

void bulk_free(void *block)
{
    if (!block) {
        return;
    }
    struct header *header = (struct header *)block - 1;
    if (header->backing == ON_HEAP) {
        free(header);
    } else if (header->backing == IN_FILE) {
        thread_start_detached(release_file, header); /* It waits for the disk. */
    } else {
        anonymous_bytes -= header->size;
        munmap(header, header->size);
    }
}

void *array_grow(void *items, size_t *capacity, size_t total, size_t item_size)
{
    /* Mapped blocks grow without a copy, so they can afford small steps. */
    size_t step = *capacity * item_size < (size_t)MAPPED_FROM_BYTES * 8 ? *capacity : *capacity / 4;
    size_t grown = *capacity + (step > 8 ? step : 8);
    *capacity = grown > total ? grown : total;
    return bulk_resize(items, *capacity, item_size);
}
