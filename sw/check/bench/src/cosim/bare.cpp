// Verilator's class for a station in a bare loop. It plays the script named by its argument: lines of
// three hexadecimal numbers, "0 ADDRESS WORD" to write, "1 ADDRESS 0" to read, "2 0 CLOCKS" to run.

#include <cstdio>

#include "Vtop.h"

static void tick(Vtop& top) {
    top.clock = 0;
    top.eval();
    top.clock = 1;
    top.eval();
}

int main(int, char** arguments) {
    VerilatedContext context;
    context.threads(1);
    Vtop& top = *new Vtop{&context};
    FILE* script = std::fopen(arguments[1], "r");
    for (unsigned kind, address, value; std::fscanf(script, "%x %x %x", &kind, &address, &value) == 3;) {
        if (kind == 2) {
            while (value--) tick(top);
            continue;
        }
        top.wb_cyc = top.wb_stb = 1;
        top.wb_we = kind == 0;
        top.wb_adr = address / 4;
        top.wb_dat_w = value;
        do tick(top);
        while (!top.wb_ack);
        if (kind == 1) std::printf("%x\n", top.wb_dat_r);
        tick(top);
        top.wb_cyc = top.wb_stb = 0;
    }
}
