#include "cli/commands.h"
#include "io/scheme_reader.h"

int main(int count, char** words) { return tokenyard::run_program({words + 1, words + count}, {}); }
