//! The APE core: a Z-CPU, its mesh, and the registers through which the host drives them.

mod effects;
mod faults;
mod filler;
mod host;
mod petitioner;
mod readout;
mod request;

use rust_hdl::prelude::*;
use troop_spec::{ApeConfig, Caches, cache::Layout, sdram::Chip};

pub(crate) use self::faults::FAULT_ARRIVAL;
use self::{
    faults::{Cause, Faults, HostLoss},
    host::Host,
};
use crate::{
    cache::{Cache, Petition},
    mad::Commands,
    mesh::{Answer, HostTransfer, Mesh, NodeFaults, RowTraffic, Votes},
    sdram::port::{Request, Response},
    wishbone::Responder,
    zcpu::{DataAccess, Fetch, Orders, Restraint, Stop, View, Zcpu},
};

#[derive(LogicBlock, Default)]
pub struct Ape {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    pub running: Signal<Out, Bit>,
    pub faulted: Signal<Out, Bit>,
    /// The port to SDRAM. This and the next two are empty in a core that has none.
    pub request: Vec<Request<Out>>,
    pub response: Vec<Response<In>>,
    cache: Vec<Cache>,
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
            mesh: Mesh::new(config, None),
            ..Self::default()
        }
    }

    /// A core whose memories lie in `chip`, where they must have a [`Layout`].
    pub fn cached(config: &ApeConfig, caches: &Caches, chip: Chip) -> Self {
        let layout = Layout::new(config, chip).expect("the configuration has been checked");
        let on_chip = caches.on_chip(config);
        let rows = ApeConfig { node_words: caches.node_words(), ..on_chip };
        Self {
            request: vec![Request::default()],
            response: vec![Response::default()],
            cache: vec![Cache::new(config, caches, &layout, chip)],
            host: Host::cached(config, &on_chip),
            zcpu: Zcpu::cached(caches.program_words, on_chip.data_words),
            mesh: Mesh::new(&rows, Some(layout.wires)),
            faults: Faults::cached(),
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

        // Caches come between the three, in place of the wires above.
        for i in 0..self.cache.len() {
            self.cache[i].clock.next = self.clock.val();
            Request::join(&mut self.cache[i].request, &mut self.request[i]);
            Response::join(&mut self.response[i], &mut self.cache[i].response);

            Petition::join(&mut self.host.petition[i], &mut self.cache[i].petition);
            Orders::join(&mut self.host.orders, &mut self.cache[i].host_orders);
            HostTransfer::join(&mut self.host.transfer, &mut self.cache[i].host_transfer);
            self.host.verdict[i].admit.next = self.cache[i].admit.val();
            self.host.verdict[i].reads.next = self.cache[i].transfer.read.val();
            self.host.verdict[i].failed.next = self.cache[i].failed.val();
            self.host.verdict[i].stalls.next = self.cache[i].stalls.val();

            View::join(&mut self.zcpu.view, &mut self.cache[i].view);
            Fetch::join(&mut self.zcpu.fetch[i], &mut self.cache[i].fetch);
            DataAccess::join(&mut self.zcpu.access[i], &mut self.cache[i].access);
            self.cache[i].issued_word.next = self.zcpu.mad_word.val();
            self.cache[i].issued_address.next = self.zcpu.address.val();
            Orders::join(&mut self.cache[i].orders, &mut self.zcpu.orders);
            Restraint::join(&mut self.cache[i].restraint, &mut self.zcpu.restraint[i]);

            self.mesh.word.next = self.cache[i].word.val();
            self.mesh.address.next = self.cache[i].address.val();
            HostTransfer::join(&mut self.cache[i].transfer, &mut self.mesh.host);
            RowTraffic::join(&mut self.cache[i].traffic, &mut self.mesh.traffic[i]);
            self.cache[i].from_nodes.next = self.mesh.row_beat[i].val();
            self.faults.address.next = self.cache[i].given_address.val();
            self.faults.delayed_pc[i].next = self.cache[i].pc.val();
            self.cache[i].traps.next = self.host.commands.trap_flags.val() != 0;
            self.cache[i].late.next = self.faults.late.val();
            self.zcpu.late_fault.next = false;
        }

        self.running.next = self.zcpu.view.running.val() | self.host.filling.val();
        for i in 0..self.cache.len() {
            self.running.next = self.running.val() | self.cache[i].at_work.val();
        }
        self.faulted.next = self.faults.cause.fault.val() != 0;
    }
}
