// Gives Verilator's class for a design a C interface. design.h defines PORTS, their addresses in `top`,
// and DESIGN, a name for this very Verilog.

#include "Vtop.h"
#include "design.h"
#if VM_TRACE
#include <verilated_vcd_c.h>
#endif
#if VM_COVERAGE
#include <unistd.h>
#include <verilated_cov.h>
#endif

// A context of its own lets each simulation run and trace on any thread.
struct Context : VerilatedContext {
    Context() {
        threads(1);
        traceEverOn(VM_TRACE);
    }
};

struct Model {
    Context context;
    Vtop top{&context, ""};
};

extern "C" {

Model* model_new() { return new Model; }

void model_delete(Model* model) {
    model->top.final();
#if VM_COVERAGE
    if (const char* folder = getenv("TROOP_COVERAGE")) {
        std::string path = std::string(folder) + "/" DESIGN "-XXXXXX.dat";
        if (close(mkstemps(path.data(), strlen(".dat"))) == 0) model->context.coveragep()->write(path.c_str());
    }
#endif
    delete model;
}

void model_enter(Model* model) { Verilated::threadContextp(&model->context); }

void model_eval(Model* model) { model->top.eval(); }

void* model_port(Model* model, size_t index) {
    Vtop& top = model->top;
    void* ports[] = {PORTS};
    return ports[index];
}

void model_trace(Model* model, VerilatedVcdC* vcd) {
#if VM_TRACE
    model->top.trace(vcd, 99);
#endif
}
}
