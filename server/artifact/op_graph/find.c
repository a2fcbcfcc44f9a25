/* Content says what a file is; names and folders only say which files belong together. */
#include "find.h"

#include "npuscope/base/file.h"
#include "npuscope/base/intern.h"
#include "npuscope/base/map.h"

enum {
    /* Choosing among the companions in a folder is quadratic, so only this many are considered. */
    MAX_COMPANIONS = 256
};

static bool has_any(struct text head, const char *const *marks)
{
    while (*marks && !text_contains(head, *marks)) {
        marks++;
    }
    return *marks != NULL;
}

#define HAS_ANY(head, ...) has_any(head, (const char *const[]){__VA_ARGS__, NULL})

static enum dump_kind recognise_object(struct text head)
{
    if (text_contains(head, "\"traceEvents\"")) {
        return HAS_ANY(head, "\"Machine View\"", "\"Fake Core_0\"") ? DUMP_SWIMLANE : DUMP_NONE;
    }
    /* Reports about a graph also speak of magics, so those alone are not enough. */
    bool is_graph =
        HAS_ANY(head, "\"entryhash\"", "\"curr_funcmagic\"", "\"func_magicname\"", "\"_opseed\"",
                "\"ioperands\"") ||
        (text_contains(head, "\"operations\"") && HAS_ANY(head, "\"funcmagic\"", "\"opmagic\""));
    return is_graph ? DUMP_GRAPH : DUMP_NONE;
}

enum dump_kind dump_recognise(struct text head)
{
    head = text_trim(text_skip(head, text_starts_with(head, "\xEF\xBB\xBF") ? 3 : 0));
    if (text_starts_with(head, "seqNo,taskId,")) {
        return DUMP_DYNAMIC_TOPOLOGY;
    }
    if (text_starts_with(head, "{")) {
        return recognise_object(head);
    }
    if (!text_starts_with(head, "[") || text_contains(head, "\"ph\"")) {
        return DUMP_NONE;
    }
    if (text_contains(head, "\"tasks\"") && HAS_ANY(head, "\"blockIdx\"", "\"execStart\"")) {
        return DUMP_TIMES;
    }
    return text_contains(head, "\"successors\"") && HAS_ANY(head, "\"taskId\"", "\"funcName\"")
               ? DUMP_STATIC_TOPOLOGY
               : DUMP_NONE;
}

struct dump {
    size_t file;
    const char *path;
    enum dump_kind kind;
    uint32_t next; /* The next companion in its folder. */
    bool is_used;
};

struct finder {
    struct artifact_search *search;
    ARRAY(struct dump) dumps;
    struct intern_pool texts;
    struct map companions; /* From a folder to the first of its dumps that a run may need. */
    struct map befores;    /* From the path that the dump after a pass would have. */
};

/* Where "Before" or "After" starts the file's name: the path with that word taken out. */
static uint32_t pass_key(struct finder *finder, const char *path, const char *word)
{
    const char *name = path_name(path);
    if (!text_starts_with(text_of(name), word)) {
        return NO_INDEX;
    }
    const char *key = arena_format(&finder->search->arena, "%.*s%s", (int)(name - path), path,
                                   name + strlen(word));
    return intern(&finder->texts, text_of(key));
}

static void gather(struct finder *finder)
{
    struct artifact_search *search = finder->search;
    for (size_t i = 0; i < search->files.count; i++) {
        const struct candidate *file = &search->files.items[i];
        struct dump dump = {.file = i, .path = file->path, .next = NO_INDEX};
        dump.kind = file->is_claimed ? DUMP_NONE : dump_recognise(artifact_search_head(search, i));
        if (dump.kind == DUMP_NONE) {
            continue;
        }
        uint32_t place = (uint32_t)finder->dumps.count;
        uint32_t before = pass_key(finder, dump.path, "Before");
        if (dump.kind == DUMP_GRAPH && before != NO_INDEX) {
            map_put(&finder->befores, before, place);
        } else if (dump.kind != DUMP_GRAPH || pass_key(finder, dump.path, "After") == NO_INDEX) {
            uint32_t folder = intern(&finder->texts, path_folder(dump.path));
            dump.next = map_get(&finder->companions, folder);
            map_put(&finder->companions, folder, place);
        }
        array_add(&finder->dumps, dump);
    }
}

/* The longer the start that two names share, the likelier they are of one run. */
static size_t affinity(const char *path, const struct dump *other)
{
    const char *a = path_name(path);
    const char *b = path_name(other->path);
    size_t shared = 0;
    while (a[shared] && a[shared] == b[shared]) {
        shared++;
    }
    bool is_usual = other->kind == DUMP_DYNAMIC_TOPOLOGY || text_contains(text_of(b), "program");
    /* Two letters can agree by chance: "tilefwk" and "topo". */
    return 1 + is_usual + (shared > 2 ? 2 * shared : 0);
}

static struct dump *companion_in(struct finder *finder, struct text folder, const char *path,
                                 unsigned kinds)
{
    struct dump *best = NULL;
    uint32_t place = map_get(&finder->companions, intern(&finder->texts, folder));
    for (size_t seen = 0; place != NO_INDEX && seen < MAX_COMPANIONS; seen++) {
        struct dump *dump = &finder->dumps.items[place];
        if (kinds & 1U << dump->kind && (!best || affinity(path, dump) >= affinity(path, best))) {
            best = dump;
        }
        place = dump->next;
    }
    return best;
}

static void claim(struct finder *finder, struct dump *dump)
{
    if (dump) {
        dump->is_used = true;
        artifact_search_claim(finder->search, dump->file);
    }
}

static void start(struct finder *finder, const char *kind, struct dump *dump)
{
    artifact_search_start(finder->search, kind, dump->path);
    claim(finder, dump);
}

static void start_run(struct finder *finder, const char *kind, struct dump *dump)
{
    const unsigned topologies = 1U << DUMP_STATIC_TOPOLOGY | 1U << DUMP_DYNAMIC_TOPOLOGY;
    struct text folder = path_folder(dump->path);
    start(finder, kind, dump);
    if (dump->kind == DUMP_TIMES) {
        claim(finder, companion_in(finder, folder, dump->path, 1U << DUMP_SWIMLANE));
    }
    if (dump->kind == DUMP_TIMES || dump->kind == DUMP_SWIMLANE) {
        claim(finder, companion_in(finder, folder, dump->path, topologies));
    }
    /* The simulator writes into a folder below that of the program. */
    struct dump *program = companion_in(finder, folder, dump->path, 1U << DUMP_GRAPH);
    struct text parent = path_folder(arena_copy(&finder->search->arena, folder));
    claim(finder, program ? program : companion_in(finder, parent, dump->path, 1U << DUMP_GRAPH));
}

static void start_graph(struct finder *finder, struct dump *dump)
{
    start(finder, "op_graph", dump);
    uint32_t before = map_get(&finder->befores, pass_key(finder, dump->path, "After"));
    if (before != NO_INDEX) {
        artifact_search_start(finder->search, "pass_diff", dump->path);
        claim(finder, &finder->dumps.items[before]);
        claim(finder, dump);
    }
}

void dumps_find(struct artifact_search *search)
{
    struct finder finder = {.search = search};
    gather(&finder);
    /* In the order of the kinds, so that a trace or a topology stands alone only if it must. */
    for (enum dump_kind kind = DUMP_GRAPH; kind < DUMP_KIND_COUNT; kind++) {
        for (size_t i = 0; i < finder.dumps.count; i++) {
            struct dump *dump = &finder.dumps.items[i];
            if (dump->kind == kind && kind == DUMP_GRAPH) {
                start_graph(&finder, dump);
            } else if (dump->kind == kind && !dump->is_used) {
                start_run(&finder, kind <= DUMP_SWIMLANE ? "op_run" : "op_topology", dump);
            }
        }
    }
    array_free(&finder.dumps);
    intern_free(&finder.texts);
    map_free(&finder.companions);
    map_free(&finder.befores);
}
