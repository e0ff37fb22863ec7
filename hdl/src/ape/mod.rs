//! The APE core: a Z-CPU, its mesh, and the registers through which the host drives them.

mod effects;
mod faults;
mod filler;
mod host;
mod readout;
mod request;

use rust_hdl::prelude::*;
use troop_spec::ApeConfig;

use self::{
    faults::{Cause, Faults, HostLoss},
    host::Host,
};
use crate::{
    mad::Commands,
    mesh::{Answer, HostTransfer, Mesh, NodeFaults, Votes},
    wishbone::Responder,
    zcpu::{Orders, Stop, View, Zcpu},
};

#[derive(LogicBlock, Default)]
pub struct Ape {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    pub running: Signal<Out, Bit>,
    pub faulted: Signal<Out, Bit>,
    host: Host,
    zcpu: Zcpu,
    mesh: Mesh,
    faults: Faults,
}

impl Ape {
    pub fn new(config: &ApeConfig) -> Self {
        Self {
            host: Host::new(config),
            zcpu: Zcpu::new(config.program_words, config.data_words),
            mesh: Mesh::new(config),
            ..Self::default()
        }
    }
}

impl Logic for Ape {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, host, zcpu, mesh, faults);
        Responder::link(&mut self.wb, &mut self.host.wb);
        self.host.reset.next = self.reset.val();
        Orders::join(&mut self.host.orders, &mut self.zcpu.orders);
        View::join(&mut self.zcpu.view, &mut self.host.view);
        Commands::join(&mut self.host.commands, &mut self.mesh.commands);
        HostTransfer::join(&mut self.host.transfer, &mut self.mesh.host);
        self.mesh.node.next = self.host.node.val();
        Answer::join(&mut self.mesh.answer, &mut self.host.answer);

        self.mesh.word.next = self.zcpu.mad_word.val();
        self.mesh.address.next = self.zcpu.address.val();
        Votes::join(&mut self.mesh.votes, &mut self.zcpu.votes);

        self.faults.acknowledge.next = self.host.acknowledge.val();
        self.faults.pc.next = self.zcpu.view.pc.val();
        Stop::join(&mut self.zcpu.stop, &mut self.faults.stop);
        self.faults.address.next = self.zcpu.address.val();
        self.faults.bad_address.next = self.mesh.bad_address.val();
        NodeFaults::join(&mut self.mesh.node_faults, &mut self.faults.node_faults);
        HostLoss::join(&mut self.host.loss, &mut self.faults.host);
        self.zcpu.late_fault.next = self.faults.late.val();
        Cause::join(&mut self.faults.cause, &mut self.host.cause);

        self.running.next = self.zcpu.view.running.val();
        self.faulted.next = self.faults.cause.fault.val() != 0;
    }
}
