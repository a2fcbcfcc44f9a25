/* The work of a matrix multiplication, from the shapes of its first two inputs and its output.
 * Profiles do not record whether an input is transposed, so the inner dimension is the one of the
 * second input that the output lacks. */
#include <math.h>

#include "work.h"

/* The true size is at most `size`, and more than `size - block`. */
struct extent {
    double size;
    double block;
};

struct matrix {
    double batch;
    struct extent rows;
    struct extent columns;
};

/* FRACTAL_NZ stores [rows, columns] as [columns / c, rows / r, r, c], padded to whole blocks. Some
 * versions record the logical shape beside that format: blocks are small, which tells them apart.
 */
static bool is_fractal(struct text format, const double *sizes, size_t count)
{
    return text_contains(format, "FRACTAL_NZ") && count >= 4 && sizes[count - 2] == 16 &&
           sizes[count - 1] <= 64;
}

static bool read_matrix(const struct operands *operands, size_t index, struct matrix *matrix)
{
    struct tensor tensor = tensor_at(operands, index);
    const double *sizes = tensor.sizes;
    size_t count = tensor.rank;
    if (count < 2 || tensor.elements == 0) {
        return false;
    }
    const double *end = sizes + count;
    if (is_fractal(tensor.format, sizes, count)) {
        *matrix = (struct matrix){1, {end[-3] * end[-2], end[-2]}, {end[-4] * end[-1], end[-1]}};
        count -= 4;
    } else {
        *matrix = (struct matrix){1, {end[-2], 1}, {end[-1], 1}};
        count -= 2;
    }
    for (size_t i = 0; i < count; i++) {
        matrix->batch *= sizes[i];
    }
    return true;
}

static bool agree(struct extent a, struct extent b)
{
    return a.size > b.size - b.block && b.size > a.size - a.block;
}

/* Turns `matrix` so that its columns agree with `extent`, if either side does. */
static bool turn_to(struct matrix *matrix, struct extent extent)
{
    if (!agree(matrix->columns, extent)) {
        *matrix = (struct matrix){matrix->batch, matrix->columns, matrix->rows};
    }
    return agree(matrix->columns, extent);
}

/* Weights of four bits are packed eight to an INT32, so only the other two shapes tell. */
static double work_of_packed(struct matrix a, const struct matrix *out)
{
    return agree(a.rows, out->rows) || turn_to(&a, out->rows)
               ? 2 * out->batch * out->rows.size * out->columns.size *
                     (agree(a.rows, out->rows) ? a.columns.size : a.rows.size)
               : NAN;
}

double work_of_matmul(struct text type, const struct operands *inputs,
                      const struct operands *outputs)
{
    struct matrix a;
    struct matrix b;
    struct matrix out;
    if (!read_matrix(inputs, 0, &a) || !read_matrix(inputs, 1, &b) ||
        !read_matrix(outputs, 0, &out)) {
        return NAN;
    }
    bool is_grouped = text_contains_any_case(type, "grouped");
    if (text_contains_any_case(type, "swiglu")) {
        out.columns.size *= 2;
    }
    if (!turn_to(&b, out.columns) || !turn_to(&a, b.rows)) {
        return text_contains_any_case(type, "quant") ? work_of_packed(a, &out) : NAN;
    }
    double inner = fmin(a.columns.size, b.rows.size);
    double columns = fmin(b.columns.size, out.columns.size);
    double rows = agree(a.rows, out.rows) ? fmin(a.rows.size, out.rows.size) : a.rows.size;
    /* The groups of a grouped multiplication share out the first input: they are no batch. In any
     * other, the first input may be broadcast over the batch, or the batch summed away. */
    double all_rows = a.batch * rows;
    if (!is_grouped) {
        all_rows = fmax(all_rows, out.batch * (agree(a.rows, out.rows) ? rows : out.rows.size));
    }
    return 2 * all_rows * inner * columns;
}
