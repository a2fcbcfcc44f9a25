/* Joins each dump to the profile of its run. */
#include "npuscope/analysis/analysis.h"

#include "npuscope/artifact/artifact.h"

const struct analysis artifacts_analysis = {.name = "artifacts", .of_run = artifacts_join};
