/* phrase.h - words for users, in each language of the viewer. */
#ifndef NPUSCOPE_BASE_PHRASE_H
#define NPUSCOPE_BASE_PHRASE_H

enum language {
    LANGUAGE_ENGLISH,
    LANGUAGE_CHINESE, /* Simplified. */
    LANGUAGE_COUNT
};

extern const char *const language_names[LANGUAGE_COUNT]; /* en, zh */

struct phrase {
    const char *in[LANGUAGE_COUNT];
};

#endif
