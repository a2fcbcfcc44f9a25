#include "npuscope/base/phrase.h"

const char *const language_names[LANGUAGE_COUNT] = {"en", "zh"};
