/* bytes.h - unsigned numbers of 1 to 8 bytes, at any alignment. Pure. */
#ifndef NPUSCOPE_ARTIFACT_BYTES_H
#define NPUSCOPE_ARTIFACT_BYTES_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t bytes_little_endian(const char *data, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0) {
        value = value << 8 | (unsigned char)data[size];
    }
    return value;
}

static inline uint64_t bytes_big_endian(const char *data, size_t size)
{
    return __builtin_bswap64(bytes_little_endian(data, size)) >> (64 - 8 * size);
}

#endif
