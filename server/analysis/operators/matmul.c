/* The work of a matrix multiplication, from the shapes of its first two inputs and its output.
 * Profiles do not record whether an input is transposed, so the inner dimension is the one of the
 * second input that the output lacks. */
#include <math.h>

#include "npuscope/analysis/operators.h"

enum {
    MAX_DIMENSIONS = 12
};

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

static struct text item_at(struct text list, size_t index)
{
    struct text item = {0};
    for (size_t i = 0; i <= index; i++) {
        if (!text_split(&list, ';', &item)) {
            return (struct text){0};
        }
    }
    return item;
}

/* FRACTAL_NZ stores [rows, columns] as [columns / c, rows / r, r, c], padded to whole blocks. Some
 * versions record the logical shape beside that format: blocks are small, which tells them apart.
 */
static bool is_fractal(struct text format, const double *sizes, size_t count)
{
    return text_contains(format, "FRACTAL_NZ") && count >= 4 && sizes[count - 2] == 16 &&
           sizes[count - 1] <= 64;
}

static bool read_matrix(const struct store *store, uint32_t shapes, uint32_t formats, size_t index,
                        struct matrix *matrix)
{
    double sizes[MAX_DIMENSIONS] = {0};
    size_t count = 0;
    struct text shape = item_at(store_text(store, shapes), index);
    for (struct text part; text_split(&shape, ',', &part);) {
        int64_t size;
        if (count == MAX_DIMENSIONS || !number_parse_integer(text_trim(part), &size) || size < 1) {
            return false;
        }
        sizes[count++] = (double)size;
    }
    if (count < 2) {
        return false;
    }
    const double *end = sizes + count;
    if (is_fractal(item_at(store_text(store, formats), index), sizes, count)) {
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

double operators_matmul_flops(const struct store *store, const struct kernel *kernel)
{
    struct text type = store_text(store, kernel->op_type ? kernel->op_type : kernel->name);
    struct matrix a;
    struct matrix b;
    struct matrix out;
    if (!(text_contains_any_case(type, "matmul") || text_contains_any_case(type, "gemm")) ||
        !read_matrix(store, kernel->input_shapes, kernel->input_formats, 0, &a) ||
        !read_matrix(store, kernel->input_shapes, kernel->input_formats, 1, &b) ||
        !read_matrix(store, kernel->output_shapes, kernel->output_formats, 0, &out) ||
        !turn_to(&b, out.columns) || !turn_to(&a, b.rows)) {
        return NAN;
    }
    double inner = fmin(a.columns.size, b.rows.size);
    double columns = fmin(b.columns.size, out.columns.size);
    double rows = agree(a.rows, out.rows) ? fmin(a.rows.size, out.rows.size) : a.rows.size;
    /* The groups of a grouped multiplication share out the first input: they are no batch. In any
     * other, the first input may be broadcast over the batch, or the batch summed away. */
    double all_rows = a.batch * rows;
    if (!text_contains_any_case(type, "grouped")) {
        all_rows = fmax(all_rows, out.batch * (agree(a.rows, out.rows) ? rows : out.rows.size));
    }
    return 2 * all_rows * inner * columns;
}
