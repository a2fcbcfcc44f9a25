/* opcodes.h - what PyPTO's opcodes are: facts from its opcode table, retired ones included. */
#ifndef NPUSCOPE_ARTIFACT_OP_GRAPH_OPCODES_H
#define NPUSCOPE_ARTIFACT_OP_GRAPH_OPCODES_H

#include "npuscope/artifact/op_graph.h"

struct opcode {
    enum op_pipe pipe; /* Copies and reshapes may use another: it depends on their memory. */
    bool is_alloc;
    bool has_no_signature;
    bool is_convolution;
};

/* An opcode that is not listed has the unknown pipe. O(listed), so ask once for each. */
struct opcode opcode_describe(struct text name);

#endif
