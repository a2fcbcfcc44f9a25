/* The work of PyTorch's operators on a GPU. Their outputs are never recorded. */
#include <math.h>
#include <stdlib.h>

#include "work.h"

#define SDPA "aten::_scaled_dot_product_"

static const struct matrix_operator {
    const char *name;
    enum family family;
    uint8_t first;  /* The place of its first matrix. */
    uint8_t causal; /* That of is_causal. */
    bool is_backward;
} matrix_operators[] = {
    {"aten::mm", FAMILY_MATMUL},
    {"aten::bmm", FAMILY_MATMUL},
    {"aten::addmm", FAMILY_MATMUL, 1},
    {"aten::_addmm_activation", FAMILY_MATMUL, 1},
    {"aten::baddbmm", FAMILY_MATMUL, 1},
    {"aten::_scaled_mm", FAMILY_MATMUL},
    {"aten::_int_mm", FAMILY_MATMUL},
    {"aten::convolution", FAMILY_CONVOLUTION},
    {"aten::convolution_backward", FAMILY_CONVOLUTION, 0, 0, true},
    {SDPA "flash_attention", FAMILY_ATTENTION, 0, 4},
    {SDPA "efficient_attention", FAMILY_ATTENTION, 0, 6},
    {SDPA "cudnn_attention", FAMILY_ATTENTION, 0, 6},
    {SDPA "flash_attention_backward", FAMILY_ATTENTION, 1, 11, true},
    {SDPA "efficient_attention_backward", FAMILY_ATTENTION, 1, 11, true},
    {SDPA "cudnn_attention_backward", FAMILY_ATTENTION, 1, 14, true},
};

static const struct matrix_operator *find_matrix_operator(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(matrix_operators); i++) {
        if (text_is(name, matrix_operators[i].name)) {
            return &matrix_operators[i];
        }
    }
    return NULL;
}

enum family work_family_of_operator(struct text name)
{
    const struct matrix_operator *found = find_matrix_operator(name);
    return found ? found->family : FAMILY_OTHER;
}

/* An item of a concrete input such as "[2, 2]". One value stands for all. */
static struct text listed(struct text concrete, size_t input, size_t place)
{
    struct text rest = operand_text(concrete, input);
    struct text item = {0};
    if (text_starts_with(rest, "[")) {
        rest = (struct text){rest.data + 1, rest.size - 1 - text_ends_with(rest, "]")};
    }
    for (size_t i = 0; i <= place && text_split(&rest, ',', &item); i++) {
    }
    return text_trim(item);
}

static double listed_number(struct text concrete, size_t input, size_t place)
{
    double value;
    return number_parse_real(listed(concrete, input, place), &value) ? value : NAN;
}

static void count_matmul(const struct operands *inputs, struct work *work)
{
    struct tensor a = tensor_at(inputs, work->first_matrix);
    struct tensor b = tensor_at(inputs, work->first_matrix + 1);
    double inner = tensor_size_from_end(&a, 1);
    double columns = inner == tensor_size_from_end(&b, 2) ? tensor_size_from_end(&b, 1) : NAN;
    work->flops = 2 * a.elements * columns;
    work->bytes =
        operands_bytes(inputs, work->first_matrix + 2) + a.elements / inner * columns * a.width;
}

static void count_convolution(const struct operands *inputs, struct text concrete,
                              struct work *work)
{
    struct tensor image = tensor_at(inputs, 0);
    struct tensor weight = tensor_at(inputs, 1);
    bool is_transposed = text_is(operand_text(concrete, 6), "True");
    double output = image.rank == weight.rank ? image.sizes[0] * weight.sizes[0] : NAN;
    for (size_t axis = 2; axis < image.rank; axis++) {
        double reach = listed_number(concrete, 5, axis - 2) * (weight.sizes[axis] - 1) + 1;
        double padded = image.sizes[axis] + 2 * listed_number(concrete, 4, axis - 2);
        output *= floor((padded - reach) / listed_number(concrete, 3, axis - 2)) + 1;
    }
    work->flops = 2 * (is_transposed ? image.elements : output) * weight.elements / weight.sizes[0];
    work->bytes = is_transposed ? NAN : operands_bytes(inputs, 3) + output * image.width;
}

static void count_convolution_backward(const struct operands *inputs, struct text concrete,
                                       struct work *work)
{
    struct tensor weight = tensor_at(inputs, 2);
    bool is_transposed = text_is(operand_text(concrete, 7), "True");
    double gradients =
        text_is(listed(concrete, 10, 0), "True") + (double)text_is(listed(concrete, 10, 1), "True");
    gradients = gradients > 0 ? gradients : NAN;
    work->flops = gradients * 2 * tensor_at(inputs, is_transposed).elements * weight.elements /
                  weight.sizes[0];
    work->bytes = gradients * operands_bytes(inputs, 3);
}

static void count_attention(const struct matrix_operator *form, const struct operands *inputs,
                            struct text concrete, struct work *work)
{
    struct tensor query = tensor_at(inputs, form->first);
    struct tensor key = tensor_at(inputs, form->first + 1);
    struct tensor value = tensor_at(inputs, form->first + 2);
    struct text causal = operand_text(concrete, form->causal);
    double rows = query.elements / tensor_size_from_end(&query, 1);
    double value_width = tensor_size_from_end(&value, 1);
    work->flops =
        work_of_attention(rows * tensor_size_from_end(&key, 2), tensor_size_from_end(&query, 1),
                          value_width, form->is_backward);
    work->flops *= text_is(causal, "True") ? 0.5 : text_is(causal, "False") ? 1 : NAN;
    work->bytes =
        (1 + form->is_backward) * (tensor_bytes(&query) + tensor_bytes(&key) +
                                   tensor_bytes(&value) + rows * value_width * query.width);
}

/* In the broadcast shape and the widest type. */
static double elementwise_output_bytes(const struct operands *inputs)
{
    double sizes[MAX_DIMENSIONS] = {0};
    double width = 0;
    for (size_t i = 0, count = operands_count(inputs); i < count; i++) {
        struct tensor tensor = tensor_at(inputs, i);
        width = tensor.rank > 0 ? fmax(width, tensor.width) : width;
        for (size_t place = 1; place <= tensor.rank; place++) {
            sizes[place - 1] = fmax(sizes[place - 1], tensor_size_from_end(&tensor, place));
        }
    }
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        width *= fmax(sizes[i], 1);
    }
    return width;
}

struct text work_bare_name(struct text name)
{
    name = text_skip(name, text_starts_with(name, "aten::") ? strlen("aten::") : 0);
    name = text_skip(name, text_starts_with(name, "_"));
    name.size -= text_ends_with(name, "_");
    return name;
}

static double other_bytes(struct text name, const struct operands *inputs)
{
    if (!text_starts_with(name, "aten::") || text_contains(inputs->types, "TensorList")) {
        return NAN;
    }
    struct text word = work_bare_name(name);
    double read = operands_bytes(inputs, operands_count(inputs));
    if (text_is_among_any_case(
            word, "copy fill zero sum mean prod amax amin max min argmax argmin all any var "
                  "std norm linalg_vector_norm uniform normal bernoulli")) {
        return read;
    }
    if (text_contains(word, "_norm") || text_contains(word, "softmax")) {
        return read + operands_bytes(inputs, 1);
    }
    if (text_is_among_any_case(
            word, "add sub rsub mul div pow neg abs exp log sqrt rsqrt reciprocal square sin "
                  "cos tanh sigmoid erf silu gelu relu leaky_relu clamp clamp_min clamp_max "
                  "where masked_fill maximum minimum addcmul addcdiv lerp threshold "
                  "threshold_backward silu_backward gelu_backward tanh_backward "
                  "sigmoid_backward hardtanh hardswish")) {
        return read + elementwise_output_bytes(inputs);
    }
    return NAN;
}

struct work work_on_gpu(struct text operator_name, enum family family,
                        const struct operands *inputs, struct text concrete)
{
    const struct matrix_operator *form = find_matrix_operator(operator_name);
    if (inputs->types.size == 0 || (family != FAMILY_OTHER && !form)) {
        return (struct work){NAN, NAN};
    }
    if (!form) {
        return (struct work){0, other_bytes(operator_name, inputs)};
    }
    struct work work = {.precision = tensor_at(inputs, form->first).precision, form->first};
    if (family == FAMILY_MATMUL) {
        count_matmul(inputs, &work);
    } else if (family == FAMILY_ATTENTION) {
        count_attention(form, inputs, concrete, &work);
    } else if (form->is_backward) {
        count_convolution_backward(inputs, concrete, &work);
    } else {
        count_convolution(inputs, concrete, &work);
    }
    work.flops = work.flops > 0 ? work.flops : NAN;
    return work;
}
