#include "tensor.h"

#include <math.h>

#include "npuscope/base/memory.h"
#include "npuscope/base/number.h"

enum {
    MAX_OPERANDS = 256 /* Each is found from the start of its list. */
};

/* Ascend's names and Kineto's, in any case. The first that a type contains counts. */
static const struct {
    const char *part;
    double width;
    enum precision precision;
} data_types[] = {
    {"complex128", 16},
    {"complex<double", 16},
    {"complex", 8},
    {"float8", 1, PRECISION_FP8},
    {"float4", 0.5},
    {"float16", 2, PRECISION_FP16},
    {"bf16", 2, PRECISION_FP16},
    {"fp16", 2, PRECISION_FP16},
    {"half", 2, PRECISION_FP16},
    {"double", 8},
    {"float64", 8},
    {"float", 4, PRECISION_FP32},
    {"int64", 8},
    {"long", 8},
    {"int16", 2},
    {"short", 2},
    {"int8", 1, PRECISION_INT8},
    {"char", 1, PRECISION_INT8},
    {"bool", 1},
    {"int4", 0.5},
    {"uint1", 0.125},
    {"int", 4},
};

struct text operand_text(struct text list, size_t index)
{
    struct text item = {0};
    for (size_t i = 0; i <= index; i++) {
        if (!text_split(&list, ';', &item)) {
            return (struct text){0};
        }
    }
    return text_trim(item);
}

struct tensor tensor_at(const struct operands *operands, size_t index)
{
    struct tensor tensor = {.width = NAN, .format = operand_text(operands->formats, index)};
    struct text type = operand_text(operands->types, index);
    for (size_t i = 0; isnan(tensor.width) && i < COUNT_OF(data_types); i++) {
        if (text_contains_any_case(type, data_types[i].part)) {
            tensor.width = data_types[i].width;
            tensor.precision = data_types[i].precision;
        }
    }
    struct text shape = operand_text(operands->shapes, index);
    tensor.elements = shape.size > 0;
    for (struct text part; text_split(&shape, ',', &part);) {
        int64_t size;
        if (tensor.rank == MAX_DIMENSIONS || !number_parse_integer(text_trim(part), &size) ||
            size < 0) {
            return (struct tensor){.elements = NAN, .width = NAN};
        }
        tensor.sizes[tensor.rank++] = (double)size;
        tensor.elements *= (double)size;
    }
    return tensor;
}

double tensor_size_from_end(const struct tensor *tensor, size_t place)
{
    return place <= tensor->rank ? tensor->sizes[tensor->rank - place] : NAN;
}

double tensor_bytes(const struct tensor *tensor)
{
    return tensor->elements == 0 ? 0 : tensor->elements * tensor->width;
}

size_t operands_count(const struct operands *operands)
{
    size_t count = 0;
    struct text rest = operands->shapes;
    for (struct text item; count < MAX_OPERANDS && text_split(&rest, ';', &item);) {
        count++;
    }
    return count;
}

double operands_bytes(const struct operands *operands, size_t count)
{
    double bytes = count >= MAX_OPERANDS ? NAN : 0;
    for (size_t i = 0; i < count; i++) {
        struct tensor tensor = tensor_at(operands, i);
        bytes += tensor_bytes(&tensor);
    }
    return bytes;
}

double operands_most_elements(const struct operands *operands)
{
    double most = NAN;
    for (size_t i = 0, count = operands_count(operands); i < count; i++) {
        most = fmax(most, tensor_at(operands, i).elements);
    }
    return most;
}
