/* pickle_load.c - the stack machine that a pickle is a program for, less all that names code. */
#include <inttypes.h>

#include "npuscope/base/progress.h"
#include "npuscope/base/stream.h"
#include "pickle_private.h"

enum {
    CHUNK_BYTES = 1 << 18,
    MAX_FIXED_BYTES = 16, /* An opcode with its operand, unless that is text. */
    MIN_PROTOCOL = 2,
    MAX_PROTOCOL = 5,
    MAX_LONG_BYTES = 9,
    MAX_TEXT_BYTES = 64 << 20
};

#define UNSET UINT32_MAX /* In the memo. No dict has so high an index. */

struct machine {
    struct pickle *pickle;
    struct stream *stream;
    struct buffer window; /* Followed by MAX_FIXED_BYTES zeros. */
    size_t at;
    uint64_t window_offset;
    bool has_ended;

    ARRAY(pickled) stack;
    ARRAY(size_t) marks;
    size_t floor; /* The last mark. */
    ARRAY(pickled) memo;
    size_t remembered;

    const char *fault;
    bool is_too_large;
};

/* Tries to have `size` bytes from `at` on. Memory follows what is there, not what is claimed. */
static bool fill(struct machine *machine, size_t size)
{
    struct buffer *window = &machine->window;
    if (!machine->has_ended && machine->at > 0) {
        memmove(window->data, window->data + machine->at, window->size - machine->at);
        window->size -= machine->at;
        machine->window_offset += machine->at;
        machine->at = 0;
    }
    while (!machine->has_ended && window->size < size) {
        char *room = buffer_room(window, CHUNK_BYTES + MAX_FIXED_BYTES);
        size_t got = stream_read(machine->stream, room, CHUNK_BYTES);
        memset(room + got, 0, MAX_FIXED_BYTES);
        window->size += got;
        machine->has_ended = got < CHUNK_BYTES;
        machine->is_too_large |=
            pickle_is_full(machine->pickle) || machine->stack.count > PICKLE_MAX_VALUES;
        progress_report(stream_progress(machine->stream));
    }
    return machine->at + size <= window->size;
}

static inline uint64_t take_number(struct machine *machine, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, machine->window.data + machine->at, size); /* Both targets are little-endian. */
    machine->at += size;
    return value;
}

static inline void push(struct machine *machine, pickled value)
{
    array_add(&machine->stack, value);
}

static void push_text(struct machine *machine, uint64_t size)
{
    if (size > MAX_TEXT_BYTES) {
        machine->fault = "a text of more than 64 MiB";
        return;
    }
    if (machine->at + size <= machine->window.size ||
        (machine->at <= machine->window.size && fill(machine, size))) {
        struct text text = {machine->window.data + machine->at, size};
        push(machine, pickle_new_text(machine->pickle, text));
    }
    machine->at += size;
}

static void push_long(struct machine *machine, size_t size)
{
    if (size > MAX_LONG_BYTES) {
        machine->fault = "a number of more than 64 bits";
        return;
    }
    uint64_t bits = take_number(machine, size < 8 ? size : 8);
    if (size > 0 && size < 8 && bits >> (8 * size - 1)) {
        bits |= UINT64_MAX << 8 * size;
    }
    if (size == MAX_LONG_BYTES && take_number(machine, 1) != 0) {
        machine->fault = "a number of more than 64 bits";
    }
    push(machine, pickle_new_integer(machine->pickle, (int64_t)bits));
}

static inline bool has_values(struct machine *machine, size_t count)
{
    if (!machine->fault && machine->stack.count - machine->floor < count) {
        machine->fault = "too few values on the stack";
    }
    return !machine->fault;
}

/* Returns how many values lay above it. */
static size_t pop_mark(struct machine *machine)
{
    size_t count = machine->stack.count - machine->floor;
    if (machine->marks.count == 0) {
        machine->fault = "no mark to go back to";
    } else {
        machine->floor = machine->marks.items[--machine->marks.count];
    }
    return count;
}

static void move_into_container(struct machine *machine, enum pickled_kind kind, size_t count)
{
    if (!has_values(machine, count + 1)) {
        return;
    }
    machine->stack.count -= count;
    pickled *container = array_last(&machine->stack);
    if (pickled_kind(*container) != kind || (kind == PICKLED_DICT && count % 2)) {
        machine->fault = "items with no list or dict to hold them";
    } else {
        pickle_append(machine->pickle, *container, container + 1, count);
    }
}

static void make_tuple(struct machine *machine, size_t count)
{
    if (has_values(machine, count)) {
        pickled tuple = pickle_new_container(machine->pickle, PICKLED_LIST);
        machine->stack.count -= count;
        pickle_append(machine->pickle, tuple,
                      count ? machine->stack.items + machine->stack.count : NULL, count);
        push(machine, tuple);
    }
}

/* Writers count up, so a number beyond the bytes read so far would only waste memory. */
static inline void remember(struct machine *machine, size_t number)
{
    if (number > machine->window_offset + machine->at + UINT8_MAX) {
        machine->fault = "a memo number that is out of range";
    }
    if (has_values(machine, 1)) {
        while (machine->memo.count <= number) {
            array_add(&machine->memo, UNSET);
        }
        machine->remembered += machine->memo.items[number] == UNSET;
        machine->memo.items[number] = *array_last(&machine->stack);
    }
}

static inline void recall(struct machine *machine, size_t number)
{
    if (number < machine->memo.count && machine->memo.items[number] != UNSET) {
        push(machine, machine->memo.items[number]);
    } else {
        machine->fault = "a reference to nothing";
    }
}

/* False for an opcode that is not one of plain data. The names are those of Python's pickletools.
 */
static inline bool execute(struct machine *machine, uint8_t opcode)
{
    struct pickle *pickle = machine->pickle;
    switch (opcode) {
    case 0x80: { /* PROTO */
        uint64_t protocol = take_number(machine, 1);
        if (protocol < MIN_PROTOCOL || protocol > MAX_PROTOCOL) {
            machine->fault = "a protocol other than 2 to 5";
        }
        break;
    }
    case 0x95: /* FRAME */
        machine->at += 8;
        break;
    case 'N':
        push(machine, 0);
        break;
    case 0x88: /* NEWTRUE */
    case 0x89: /* NEWFALSE */
        push(machine, pickled_of(PICKLED_FLAG, opcode == 0x88));
        break;
    case 'K': /* BININT1 */
        push(machine, pickled_of(PICKLED_INTEGER, take_number(machine, 1)));
        break;
    case 'M': /* BININT2 */
        push(machine, pickled_of(PICKLED_INTEGER, take_number(machine, 2)));
        break;
    case 'J': /* BININT */
        push(machine, pickle_new_integer(pickle, (int32_t)take_number(machine, 4)));
        break;
    case 0x8a: /* LONG1 */
        push_long(machine, take_number(machine, 1));
        break;
    case 'G': /* BINFLOAT */
        push(machine, pickle_new_number(pickle, PICKLED_REAL,
                                        (int64_t)__builtin_bswap64(take_number(machine, 8))));
        break;
    case 0x8c: /* SHORT_BINUNICODE */
    case 'C':  /* SHORT_BINBYTES */
        push_text(machine, take_number(machine, 1));
        break;
    case 'X': /* BINUNICODE */
    case 'B': /* BINBYTES */
        push_text(machine, take_number(machine, 4));
        break;
    case 0x8d: /* BINUNICODE8 */
    case 0x8e: /* BINBYTES8 */
        push_text(machine, take_number(machine, 8));
        break;
    case '}':
    case ']':
    case ')':
        push(machine, pickle_new_container(pickle, opcode == '}' ? PICKLED_DICT : PICKLED_LIST));
        break;
    case '(': /* MARK */
        array_add(&machine->marks, machine->floor);
        machine->floor = machine->stack.count;
        break;
    case 'a': /* APPEND */
    case 'e': /* APPENDS */
        move_into_container(machine, PICKLED_LIST, opcode == 'a' ? 1 : pop_mark(machine));
        break;
    case 's': /* SETITEM */
    case 'u': /* SETITEMS */
        move_into_container(machine, PICKLED_DICT, opcode == 's' ? 2 : pop_mark(machine));
        break;
    case 0x85: /* TUPLE1 */
    case 0x86:
    case 0x87:
    case 't': /* TUPLE */
        make_tuple(machine, opcode == 't' ? pop_mark(machine) : opcode - 0x84U);
        break;
    case 0x94: /* MEMOIZE */
        remember(machine, machine->remembered);
        break;
    case 'q': /* BINPUT */
        remember(machine, take_number(machine, 1));
        break;
    case 'r': /* LONG_BINPUT */
        remember(machine, take_number(machine, 4));
        break;
    case 'h': /* BINGET */
        recall(machine, take_number(machine, 1));
        break;
    case 'j': /* LONG_BINGET */
        recall(machine, take_number(machine, 4));
        break;
    case '.': /* STOP */
        has_values(machine, 1);
        break;
    default:
        return false;
    }
    return true;
}

static bool fail(const struct machine *machine, uint8_t opcode, bool is_known, uint64_t offset,
                 struct error *error)
{
    if (machine->at > machine->window.size) {
        return stream_check(machine->stream, error) &&
               FAIL(error, "truncated",
                    "the pickle ends early, after %" PRIu64 " bytes; copy or write it again",
                    machine->window_offset + machine->window.size);
    }
    if (!is_known) {
        return FAIL(error, "unsafe_pickle",
                    "the pickle has the opcode 0x%02x at byte %" PRIu64
                    ", which is not plain data; nothing was executed",
                    opcode, offset);
    }
    return machine->fault
               ? FAIL(error, "damaged_file", "the pickle is damaged: %s at byte %" PRIu64,
                      machine->fault, offset)
               : FAIL(error, "too_large",
                      "the pickle has over 500 million values; record with a lower max_entries");
}

static bool run(struct machine *machine, struct error *error)
{
    if (fill(machine, 1) && (uint8_t)machine->window.data[0] != PICKLE_FIRST_BYTE) {
        return FAIL(error, "damaged_file", "it is no pickle of protocol 2 to 5");
    }
    for (uint8_t opcode = 0; opcode != '.';) {
        if (machine->window.size - machine->at < MAX_FIXED_BYTES) {
            fill(machine, MAX_FIXED_BYTES);
        }
        uint64_t offset = machine->window_offset + machine->at;
        opcode = (uint8_t)take_number(machine, 1);
        bool is_known = execute(machine, opcode);
        if (!is_known || machine->fault || machine->is_too_large ||
            machine->at > machine->window.size) {
            return fail(machine, opcode, is_known, offset, error);
        }
    }
    pickle_finish(machine->pickle, *array_last(&machine->stack),
                  machine->window_offset + machine->at);
    return true;
}

bool pickle_load(const char *path, struct pickle *pickle, struct error *error)
{
    struct machine machine = {.pickle = pickle};
    *pickle = (struct pickle){0};
    if (!stream_open(path, &machine.stream, error)) {
        return false;
    }
    bool is_read = run(&machine, error);
    stream_close(machine.stream);
    buffer_free(&machine.window);
    array_free(&machine.stack);
    array_free(&machine.marks);
    array_free(&machine.memo);
    return is_read;
}
