/* program.h - this program, for starting it again. */
#ifndef NPUSCOPE_BASE_PROGRAM_H
#define NPUSCOPE_BASE_PROGRAM_H

const char *program_path(void);

#endif
