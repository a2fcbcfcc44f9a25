/* tensor.h - the operands of a call, from lists such as "32,64;64,8" and "FLOAT;FLOAT". Pure. */
#ifndef NPUSCOPE_ANALYSIS_EFFICIENCY_TENSOR_H
#define NPUSCOPE_ANALYSIS_EFFICIENCY_TENSOR_H

#include "npuscope/base/text.h"
#include "npuscope/model/peak.h"

enum {
    MAX_DIMENSIONS = 12
};

struct operands {
    struct text shapes;
    struct text types;
    struct text formats;
};

struct tensor {
    double sizes[MAX_DIMENSIONS];
    size_t rank;     /* 0 for a scalar, an absent input, or one that cannot be read. */
    double elements; /* 0 for the first two, and NAN for the last. */
    double width;    /* Bytes of an element, or NAN. */
    enum precision precision;
    struct text format;
};

/* The item at a place of a list with semicolons. */
struct text operand_text(struct text list, size_t index);

struct tensor tensor_at(const struct operands *operands, size_t index);

/* Counted from the end: 1 is the last. NAN if there is none. */
double tensor_size_from_end(const struct tensor *tensor, size_t place);

double tensor_bytes(const struct tensor *tensor);

size_t operands_count(const struct operands *operands);

/* Of the first `count`. */
double operands_bytes(const struct operands *operands, size_t count);

double operands_most_elements(const struct operands *operands);

#endif
