#include "object.h"

#include <gelf.h>

#include "bytes.h"
#include "npuscope/base/map.h"
#include "npuscope/model/warning.h"

#define META_PREFIX ".ascend.meta."

enum {
    NPU_MACHINE = 4137,
    MACHINE_AT = 18,
    /* Sections and names can overlap, so a small file could otherwise describe endless content. */
    MAX_READ_FACTOR = 16
};

struct loader {
    struct object *object;
    const char *file;
    Elf *elf;
    size_t text_index;
    Elf_Scn *symbols;
    struct map meta_places; /* By the hash of a symbol's name. */
    ARRAY(const struct kernel_meta *) metas;
    size_t budget_bytes;
    int64_t broken_metas;
};

bool object_is_for_npu(struct text head)
{
    return head.size >= MACHINE_AT + 2 && memcmp(head.data, ELFMAG, SELFMAG) == 0 &&
           bytes_little_endian(head.data + MACHINE_AT, 2) == NPU_MACHINE;
}

static bool fail_damaged(const struct loader *loader, const char *cause, struct error *error)
{
    return FAIL(error, "damaged_file", "%s: the object is cut or damaged: %s; copy it again",
                loader->file, cause);
}

static bool spend(struct loader *loader, size_t size, struct error *error)
{
    if (size > loader->budget_bytes) {
        return fail_damaged(loader, "its sections or names overlap", error);
    }
    loader->budget_bytes -= size;
    return true;
}

static void take_meta(struct loader *loader, const char *symbol, struct text content)
{
    struct arena *arena = &loader->object->arena;
    struct kernel_meta *meta = arena_new(arena, 1, sizeof *meta);
    loader->broken_metas += !kernel_meta_parse(content, arena, meta);
    map_put(&loader->meta_places, text_hash(text_of(symbol)), (uint32_t)loader->metas.count);
    array_add(&loader->metas, meta);
}

static bool take_section(struct loader *loader, Elf_Scn *section, size_t names, struct error *error)
{
    struct object *object = loader->object;
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(loader->elf, names, header.sh_name) : NULL;
    if (!name) {
        return fail_damaged(loader, "a section has no name", error);
    }
    struct text content = {object->bytes.data, 0};
    if (header.sh_type != SHT_NOBITS) {
        if (header.sh_offset > object->bytes.size ||
            header.sh_size > object->bytes.size - header.sh_offset) {
            return fail_damaged(loader, "a section lies past its end", error);
        }
        content = (struct text){object->bytes.data + header.sh_offset, header.sh_size};
    }
    if (!spend(loader, content.size + strlen(name), error)) {
        return false;
    }
    if (header.sh_type == SHT_SYMTAB) {
        loader->symbols = section;
    } else if (strcmp(name, ".text") == 0) {
        loader->text_index = elf_ndxscn(section);
    } else if (text_starts_with(text_of(name), META_PREFIX)) {
        take_meta(loader, name + strlen(META_PREFIX), content);
    } else if (strcmp(name, "__CCE_KernelArgSize") == 0) {
        object->argument_sizes = content;
    } else if (strcmp(name, ".ascend.stack.size.record") == 0) {
        object->stack_sizes = content;
    } else if (strcmp(name, ".comment") == 0) {
        object->comment = content;
    }
    object->has_lines |= strcmp(name, ".debug_line") == 0;
    object->is_lccl |= strcmp(name, "Attr_Section_Lcal") == 0;
    object->is_sanitized |= strcmp(name, ".init_array_sanitizer_file_mapping") == 0;
    return true;
}

static bool take_symbol(struct loader *loader, const GElf_Sym *symbol, const char *name,
                        struct error *error)
{
    struct object *object = loader->object;
    int binding = GELF_ST_BIND(symbol->st_info);
    object->has_simt |= binding == STB_LOCAL && strncmp(name, "$t", 2) == 0;
    if (binding != STB_GLOBAL || GELF_ST_TYPE(symbol->st_info) != STT_FUNC ||
        GELF_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN) {
        return true;
    }
    const char *copy = arena_copy(&object->arena, text_of(name));
    uint32_t place = map_get(&loader->meta_places, text_hash(text_of(name)));
    const struct kernel_meta *meta =
        place < loader->metas.count ? loader->metas.items[place] : NULL;
    array_add(&object->kernels, (struct object_kernel){copy, symbol_name_split(text_of(copy)),
                                                       symbol->st_value, symbol->st_size, meta});
    /* Symbols of one name share a meta section, and each is written with all its arguments. */
    return spend(loader, meta ? meta->argument_count * sizeof *meta->arguments : 0, error);
}

static bool take_symbols(struct loader *loader, struct error *error)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(loader->symbols, NULL);
    if (!data || !gelf_getshdr(loader->symbols, &header)) {
        return fail_damaged(loader, "its symbols cannot be read", error);
    }
    GElf_Sym symbol;
    for (int i = 0; i < INT32_MAX && gelf_getsym(data, i, &symbol); i++) {
        if (symbol.st_shndx != loader->text_index || loader->text_index == 0) {
            continue;
        }
        const char *name = elf_strptr(loader->elf, header.sh_link, symbol.st_name);
        if (!name) {
            return fail_damaged(loader, "a symbol has no name", error);
        }
        if (!spend(loader, strlen(name), error) || !take_symbol(loader, &symbol, name, error)) {
            return false;
        }
    }
    return true;
}

static bool take_all(struct loader *loader, struct error *error)
{
    GElf_Ehdr header;
    size_t count;
    size_t names;
    if (!gelf_getehdr(loader->elf, &header) || header.e_machine != NPU_MACHINE) {
        return fail_damaged(loader, "it has no ELF header for the NPU", error);
    }
    /* For a cut file libelf reports no sections, and no error. */
    if (elf_getshdrnum(loader->elf, &count) != 0 || count == 0 ||
        elf_getshdrstrndx(loader->elf, &names) != 0) {
        return fail_damaged(loader, "its table of sections is missing", error);
    }
    loader->object->type = header.e_type;
    loader->object->flags = header.e_flags;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(loader->elf, section));) {
        if (!take_section(loader, section, names, error)) {
            return false;
        }
    }
    return !loader->symbols || take_symbols(loader, error);
}

bool object_load(const struct read_input *input, const char *file, struct store *warnings,
                 struct object *object, struct error *error)
{
    if (!dump_read_file(input, file, &object->bytes, error)) {
        return false;
    }
    elf_version(EV_CURRENT);
    struct loader loader = {object, file, elf_memory(object->bytes.data, object->bytes.size),
                            .budget_bytes = MAX_READ_FACTOR * object->bytes.size};
    bool loaded = take_all(&loader, error);
    warning_add(warnings, WARNING_DAMAGED_FILE, loader.broken_metas, file, NO_VALUE,
                "A kernel's meta section ends inside a record; the records before it were read.");
    elf_end(loader.elf);
    map_free(&loader.meta_places);
    array_free(&loader.metas);
    return loaded;
}

void object_free(struct object *object)
{
    array_free(&object->kernels);
    arena_free(&object->arena);
    buffer_free(&object->bytes);
}

static const char *architecture_of(const struct object *object)
{
    static const struct {
        uint32_t flags;
        const char *name;
    } architectures[] = {
        {0x810000, "default"}, {0x860000, "910"},  {0x930000, "a2-vector"},
        {0x940000, "a2-cube"}, {0x950000, "310b"},
    };
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (architectures[i].flags == object->flags) {
            return architectures[i].name;
        }
    }
    return NULL;
}

static void write_unsigned(struct json_writer *json, const char *key, uint64_t value)
{
    json_write_integer(json, key, value > INT64_MAX ? NO_VALUE : (int64_t)value);
}

static void write_numbers(struct text section, size_t width, struct json_writer *json,
                          const char *key)
{
    if (!section.data) {
        json_write_null(json, key);
        return;
    }
    json_open_array(json, key);
    for (; section.size >= width; section = text_skip(section, width)) {
        write_unsigned(json, NULL, bytes_little_endian(section.data, width));
    }
    json_close_array(json);
}

static void write_kernel(const struct object_kernel *kernel, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_write_string(json, "name", kernel->name);
    write_unsigned(json, "offset", kernel->offset);
    write_unsigned(json, "size", kernel->size);
    json_write_text(json, "base", kernel->split.base);
    json_write_string(json, "part", kernel->split.part);
    symbol_name_write_key(kernel->split, json, "tiling_key");
    kernel_meta_write(kernel->meta, json, "meta");
    json_close_object(json);
}

void object_write(const struct object *object, struct json_writer *json)
{
    json_write_integer(json, "e_type", object->type);
    json_write_integer(json, "e_flags", object->flags);
    json_write_string(json, "arch", architecture_of(object));
    json_write_bool(json, "debug_line", object->has_lines);
    json_write_bool(json, "simt", object->has_simt);
    json_write_bool(json, "lccl", object->is_lccl);
    json_write_bool(json, "sanitizer", object->is_sanitized);
    write_numbers(object->argument_sizes, 4, json, "arg_bytes");
    write_numbers(object->stack_sizes, 8, json, "stack_bytes");
    json_open_array(json, "tools");
    for (struct text rest = object->comment, tool; text_split(&rest, '\0', &tool);) {
        if (tool.size > 0) {
            json_write_text(json, NULL, tool);
        }
    }
    json_close_array(json);
    json_open_array(json, "kernels");
    for (size_t i = 0; i < object->kernels.count; i++) {
        write_kernel(&object->kernels.items[i], json);
    }
    json_close_array(json);
}

bool object_read(const struct read_input *input, const struct analysis_settings *settings,
                 struct capture *capture, struct error *error)
{
    (void)settings;
    struct object object = {0};
    bool loaded = object_load(input, input->files[0], capture->store, &object, error);
    if (loaded) {
        struct document document;
        const char *architecture = architecture_of(&object);
        object_write(&object, document_open(&document));
        buffer_format(&document.summary, "%zu kernel%s for %s%s.", object.kernels.count,
                      object.kernels.count == 1 ? "" : "s",
                      architecture ? architecture : "an unknown target",
                      object.is_sanitized ? ", built with sanitizer checks" : "");
        document.flaw = object.is_sanitized ? FLAW_SANITIZED : FLAW_NONE;
        document_keep(&document, capture->store);
        for (size_t i = 0; i < object.kernels.count; i++) {
            dump_add_symbol(capture->store, text_of(object.kernels.items[i].name));
        }
    }
    object_free(&object);
    return loaded;
}
