/* what_if_words.h - the changes of --what-if. Each is JSON, or words such as
 * "kernels name=MatMul* ranks=2,3 factor=0.5". */
#ifndef NPUSCOPE_CLI_WHAT_IF_WORDS_H
#define NPUSCOPE_CLI_WHAT_IF_WORDS_H

#include "command.h"
#include "npuscope/base/buffer.h"

/* Writes the body of a what-if, and checks it. */
MUST_CHECK bool what_if_words_read(const word_list *changes, struct buffer *body,
                                   struct error *error);

#endif
