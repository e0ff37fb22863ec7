//! The library that each design is linked into: its clock, and its waveform through `verilated`.
//!
//! `troop-sim` loads it, and is the only caller. Every function but `troop_new` needs a simulation
//! that `troop_new` made and that no other thread is using.

use std::ffi::{c_int, c_void};

use verilated::vcd::{Vcd, VcdC};

/// Waveforms show a clock of 100 MHz.
const HALF_PERIOD_NS: u64 = 5;

// These are in model.cpp.
extern "C" {
    fn model_new() -> *mut c_void;
    fn model_delete(model: *mut c_void);
    fn model_enter(model: *mut c_void);
    fn model_eval(model: *mut c_void);
    fn model_port(model: *mut c_void, index: usize) -> *mut c_void;
    fn model_trace(model: *mut c_void, descriptor: c_int) -> *mut VcdC;
}

pub struct Simulation {
    model: *mut c_void,
    vcd: Option<Vcd>,
    recording: bool,
    clocks: u64,
}

#[no_mangle]
pub unsafe extern "C" fn troop_new() -> Box<Simulation> {
    Box::new(Simulation { model: model_new(), vcd: None, recording: false, clocks: 0 })
}

#[no_mangle]
pub unsafe extern "C" fn troop_delete(mut simulation: Box<Simulation>) {
    model_enter(simulation.model);
    simulation.vcd = None;
    model_delete(simulation.model);
}

#[no_mangle]
pub unsafe extern "C" fn troop_port(simulation: &mut Simulation, index: usize) -> *mut c_void {
    model_port(simulation.model, index)
}

#[no_mangle]
pub unsafe extern "C" fn troop_settle(simulation: &mut Simulation) {
    model_enter(simulation.model);
    model_eval(simulation.model);
}

#[no_mangle]
pub unsafe extern "C" fn troop_tick(simulation: &mut Simulation, clock: *mut u8, clocks: u64) {
    let model = simulation.model;
    model_enter(model);
    let mut vcd = simulation.vcd.as_mut().filter(|_| simulation.recording);
    for half in 2 * simulation.clocks..2 * (simulation.clocks + clocks) {
        *clock = (half % 2) as u8;
        model_eval(model);
        if let Some(vcd) = &mut vcd {
            vcd.dump(half * HALF_PERIOD_NS);
        }
    }
    simulation.clocks += clocks;
}

/// Begins the simulation's one waveform, in a build that traces. `descriptor` must outlive the simulation.
#[no_mangle]
pub unsafe extern "C" fn troop_open(simulation: &mut Simulation, descriptor: c_int) {
    model_enter(simulation.model);
    let vcd = simulation.vcd.insert(Vcd(model_trace(simulation.model, descriptor)));
    vcd.open("unused").expect("the descriptor is open already");
}

#[no_mangle]
pub unsafe extern "C" fn troop_record(simulation: &mut Simulation, on: bool) {
    model_enter(simulation.model);
    simulation.recording = on;
    if let Some(vcd) = &mut simulation.vcd {
        vcd.flush();
    }
}
