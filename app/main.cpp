#include "app/commands/command.h"

int main(int count, char** words) {
  return tokenyard::app::run_program({{words + 1, words + count}});
}
