#include "client/cli/cli.h"

int main(int argc, char** argv) { return fabscope::cli::Main(argc, argv); }
