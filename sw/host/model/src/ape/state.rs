//! The halted core's part of a checkpoint: a [`Header`] in `postcard`'s encoding, and then the nodes. It does
//! not depend on threads, vectors or ranks, and leaves the program to the host.

use serde::{Deserialize, Serialize};
use troop_spec::isa::{Flags, MadOp};

use super::{
    Ape, PC_MASK,
    hazards::{Hazards, Stores},
    nodes::Votes,
    zcpu::Zcpu,
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    mesh: [u32; 3],
    zcpu: Zcpu,
    pc: u32,
    next_pc: u32,
    cycles: u64,
    flops: u64,
    votes: Votes,
    where_depth: u32,
    trap_flags: u8,
    words_used: u32,
    is_damaged: bool,
}

impl Ape {
    pub fn save(&self) -> Vec<u8> {
        let core = &self.core;
        let (words_used, is_damaged) = (self.recorder.words_used, self.recorder.is_damaged);
        let header = Header {
            version: VERSION,
            mesh: self.config.mesh.extents(),
            zcpu: core.zcpu.trimmed(),
            pc: core.pc,
            next_pc: core.next_pc,
            cycles: core.cycles,
            flops: core.flops,
            votes: core.votes,
            where_depth: core.hazards.where_depth,
            trap_flags: self.nodes.trap_flags.0,
            words_used,
            is_damaged,
        };
        let mut bytes = postcard::to_stdvec(&header).expect("a vector takes any length");
        self.nodes.save(words_used, is_damaged, &mut bytes);
        bytes
    }

    /// `None` unless the state is that of a core like this one.
    pub fn restore(&mut self, bytes: &[u8]) -> Option<()> {
        let (header, nodes): (Header, _) = postcard::take_from_bytes(bytes).ok()?;
        let fits = header.version == VERSION && header.mesh == self.config.mesh.extents();
        (fits && header.where_depth <= MadOp::MAX_WHERE_DEPTH).then_some(())?;
        let zcpu = header.zcpu.widened(self.config.data_words)?;
        self.nodes.restore(header.words_used, header.is_damaged, nodes)?;
        self.nodes.trap_flags = Flags(header.trap_flags & Flags::ALL.0);
        let core = &mut self.core;
        (core.zcpu, core.votes) = (zcpu, header.votes);
        (core.pc, core.next_pc) = (header.pc & PC_MASK, header.next_pc & PC_MASK);
        (core.cycles, core.flops) = (header.cycles, header.flops);
        self.recorder.words_used = self.recorder.words_used.max(header.words_used);
        self.recorder.is_damaged |= header.is_damaged;
        (core.hazards, core.stores) = (Hazards::taken_over(header.where_depth), Stores::NONE);
        Some(())
    }
}
