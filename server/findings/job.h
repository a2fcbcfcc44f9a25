/* job.h - what a run is, in one sentence: its iterations, its layers and its time per token. */
#ifndef NPUSCOPE_FINDINGS_JOB_H
#define NPUSCOPE_FINDINGS_JOB_H

#include "finding.h"

/* Adds nothing if the capture does not tell. Returns whether it shows a language model: layers, or
 * a serving engine's iterations. */
bool job_sentence_add(struct findings *findings, struct buffer sentences[LANGUAGE_COUNT]);

#endif
