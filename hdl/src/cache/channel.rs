//! The caches' end of the port to the SDRAM controller: a queue of commands, and one of beats to write.
//!
//! Commands keep their order, so a fill follows the write-back of the same address. A write waits
//! until its beats are sure to be there.

use rust_hdl::prelude::*;
use troop_spec::{
    cache::{Layout, PIECE, ROW_BITS},
    sdram::{Chip, TAKE_LATENCY},
};

use super::{
    Address, MOVES, MOVES_CROWD,
    queue::Queue,
    rows::{Fields, Fold, Move},
};
use crate::{
    parts::{Parameter, Stage, Table, bundle},
    sdram::port::{Request, Response},
};

// A row's beats are five times a power of two.
const _: () = assert!(ROW_BITS == 5 * 8);
/// More beats than can be on their way to the queue when a writer looks at `beats_crowded`.
const SLACK: u32 = 16;

bundle! {
    /// One word of SDRAM's data pins.
    pub struct Beat {
        valid: Bit,
        data: Bits<32>,
    }
}

bundle! {
    /// A piece of program or data memory to move. A write's beats have all been given.
    pub struct Piece {
        valid: Bit,
        write: Bit,
        /// In beats.
        address: Address,
    }
}

bundle! {
    /// A command for the controller.
    struct Command {
        write: Bit,
        /// It moves a row, not a piece.
        row: Bit,
        address: Address,
    }
}

bundle! {
    /// A beat to be written.
    struct Data {
        data: Bits<32>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Channel {
    pub clock: Signal<In, Clock>,
    /// The node cache and the other two never use the channel at the same time.
    pub moves: Move<In>,
    pub row_beat: Beat<In>,
    /// The beats of a row have begun, and the rest follow without a gap.
    pub row_leaves: Signal<In, Bit>,
    pub piece: Piece<In>,
    pub piece_beat: Beat<In>,
    pub commands_crowded: Signal<Out, Bit>,
    /// There may be no room for another row or piece.
    pub beats_crowded: Signal<Out, Bit>,
    pub arriving: Beat<Out>,
    pub request: Request<Out>,
    pub response: Response<In>,
    row_beats: Parameter<7>,
    row_shift: Parameter<2>,
    piece_beats: Parameter<7>,
    pins: Parameter<32>,
    unfold: Fold,
    given: DFF<Bits<2>>,
    chosen: Stage<Command>,
    scaled: Stage<Command>,
    commands: Queue,
    command_table: Table<Command>,
    oldest: Stage<Command>,
    held: DFF<Bit>,
    offered: DFF<Bit>,
    /// The writes that have their beats, and have not been offered.
    supplied: DFF<Bits<5>>,
    supplies: DFF<Bit>,
    spends: Signal<Local, Bit>,
    entering: Stage<Beat>,
    beats: Queue,
    beat_table: Table<Data>,
    taken: DFF<Bit>,
    written: Stage<Data, { TAKE_LATENCY as usize - 1 }>,
    read: Stage<Beat>,
}

impl Channel {
    pub fn new(fields: Fields, layout: &Layout, chip: Chip) -> Self {
        let (row_beats, piece_beats) = (layout.row_beats, PIECE * layout.word_beats);
        let depth = if row_beats > 20 { 128 } else { 64 };
        Self {
            row_beats: Parameter::new(row_beats),
            row_shift: Parameter::new((row_beats / 5).ilog2()),
            piece_beats: Parameter::new(piece_beats),
            pins: Parameter::new(chip.data_mask()),
            unfold: Fold::new(fields),
            commands: Queue::new(MOVES_CROWD),
            command_table: Table::new(MOVES),
            beats: Queue::new(depth - row_beats.max(piece_beats) - SLACK),
            beat_table: Table::new(depth),
            ..Self::default()
        }
    }
}

impl Logic for Channel {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, given, chosen, scaled, commands, command_table, oldest, supplies);
        clock!(self, clock, entering, beats, beat_table, taken, written, read);
        dff_setup!(self, clock, held, offered, supplied);
        self.given.d.next = self.given.q.val() << 1;
        if self.moves.fill.val() | self.moves.spill.val() | self.piece.valid.val() {
            self.given.d.next = (self.given.q.val() << 1) | 1;
        }
        self.unfold.from.next = self.moves.key.val();
        self.chosen.d.row.next = !self.piece.valid.val();
        if self.piece.valid.val() {
            self.chosen.d.write.next = self.piece.write.val();
            self.chosen.d.address.next = self.piece.address.val();
        } else {
            self.chosen.d.write.next = self.moves.spill.val();
            self.chosen.d.address.next = self.unfold.to.val();
        }
        Command::join(&mut self.chosen.q, &mut self.scaled.d);
        if self.chosen.q.row.val() {
            self.scaled.d.address.next = ((self.chosen.q.address.val() << 2)
                + self.chosen.q.address.val())
                << self.row_shift.val();
        }
        self.commands.push.next = self.given.q.val().get_bit(1);
        self.command_table.write.next = self.given.q.val().get_bit(1);
        self.command_table.write_address.next = self.commands.tail.val();
        Command::join(&mut self.scaled.q, &mut self.command_table.d);
        self.command_table.read_address.next = self.commands.head.val();
        self.commands_crowded.next = self.commands.crowded.val();

        self.commands.pop.next = !self.held.q.val() & !self.commands.empty.val();
        self.spends.next = false;
        Command::join(&mut self.oldest.q, &mut self.oldest.d);
        if !self.held.q.val() {
            Command::join(&mut self.command_table.q, &mut self.oldest.d);
            self.held.d.next = !self.commands.empty.val();
        } else if !self.offered.q.val() {
            self.spends.next = self.oldest.q.write.val() & (self.supplied.q.val() != 0);
            self.offered.d.next = !self.oldest.q.write.val() | self.spends.val();
        } else if self.response.accept.val() {
            self.held.d.next = false;
            self.offered.d.next = false;
        }
        self.supplies.d.next =
            self.row_leaves.val() | (self.piece.valid.val() & self.piece.write.val());
        if self.supplies.q.val() & !self.spends.val() {
            self.supplied.d.next = self.supplied.q.val() + 1;
        } else if self.spends.val() & !self.supplies.q.val() {
            self.supplied.d.next = self.supplied.q.val() - 1;
        }
        self.request.valid.next = self.offered.q.val();
        self.request.write.next = self.oldest.q.write.val();
        self.request.address.next = self.oldest.q.address.val();
        self.request.beats.next = self.piece_beats.val();
        if self.oldest.q.row.val() {
            self.request.beats.next = self.row_beats.val();
        }

        self.entering.d.valid.next = self.row_beat.valid.val() | self.piece_beat.valid.val();
        self.entering.d.data.next = self.row_beat.data.val() & self.pins.val();
        if self.piece_beat.valid.val() {
            self.entering.d.data.next = self.piece_beat.data.val() & self.pins.val();
        }
        self.beats.push.next = self.entering.q.valid.val();
        self.beat_table.write.next = self.entering.q.valid.val();
        self.beat_table.write_address.next = self.beats.tail.val();
        self.beat_table.d.data.next = self.entering.q.data.val();
        self.beats_crowded.next = self.beats.crowded.val();
        self.taken.d.next = self.response.take.val();
        self.beats.pop.next = self.taken.q.val();
        self.beat_table.read_address.next = self.beats.head.val();
        self.written.d.data.next = self.beat_table.q.data.val() & self.pins.val();
        self.request.write_data.next = self.written.q.data.val();

        self.read.d.valid.next = self.response.read_valid.val();
        self.read.d.data.next = self.response.read_data.val();
        Beat::join(&mut self.read.q, &mut self.arriving);
    }
}
