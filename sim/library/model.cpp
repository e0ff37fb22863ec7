// Gives Verilator's class for a design a C interface. design.h defines PORTS, their addresses in `top`,
// and DESIGN, a name for this very Verilog.

#include <unistd.h>
#include <verilated_vcd_c.h>

#include "Vtop.h"
#include "design.h"
#if VM_COVERAGE
#include <verilated_cov.h>
#endif

// A context of its own lets each simulation run and trace on any thread.
struct Context : VerilatedContext {
    Context() {
        threads(1);
        traceEverOn(VM_TRACE);
    }
};

// The waveform goes to a descriptor that the caller owns.
struct Output : VerilatedVcdFile {
    int descriptor;
    bool open(const std::string&) override { return true; }
    void close() override {}
    ssize_t write(const char* text, ssize_t length) override { return ::write(descriptor, text, length); }
};

struct Model {
    Context context;
    Vtop top{&context, ""};
#if VM_TRACE
    Output output;
#endif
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

VerilatedVcdC* model_trace(Model* model, int descriptor) {
    VerilatedVcdC* vcd = nullptr;
#if VM_TRACE
    model->output.descriptor = descriptor;
    vcd = new VerilatedVcdC(&model->output);
    model->top.trace(vcd, 99);
#endif
    return vcd;
}
}
