//! Net-in: serves reads and writes of station memory, and hands dialogues to the host.
//!
//! Its two ports share one *server*, which has a port only from a frame's first byte to the last of
//! its reply. So a dialogue that waits for the host holds a circuit, but stops no read or write.

mod admission;
mod mailbox;
mod port;
mod registers;
mod server;
mod window;

use rust_hdl::prelude::*;
use troop_spec::net::PORTS;

pub use self::window::Access;
use self::{
    mailbox::{Commands, Delivery, Dialogue, Mailbox},
    port::{Call, Port, Service},
    registers::Registers,
    server::Server,
    window::{Grant, Use, Window},
};
use super::{LinkEnd, receive_register::Received, receiver::Body, words::Settings};
use crate::{parts::ADDRESS_BITS, wishbone::Responder};

/// Net-in. Of an address it looks at the low nine bits, and answers in one clock.
#[derive(LogicBlock, Default)]
pub struct NetIn {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Acts as ABORT does, and closes the window. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The host's bus.
    pub wb: Responder,
    /// The links out of the network.
    pub ports: [LinkEnd; PORTS],
    /// From net-out.
    pub settings: Settings<In>,
    /// Its way into station memory, which may not make it wait.
    pub memory: Access<Out>,
    /// What it has read, a clock later.
    pub memory_answer: Signal<In, Bits<32>>,
    /// The size of that memory.
    pub memory_words: Signal<In, Bits<ADDRESS_BITS>>,
    /// It holds words for the host.
    pub mail: Signal<Out, Bit>,
    doors: [Port; PORTS],
    server: Server,
    window: Window,
    mailbox: Mailbox,
    registers: Registers,
}

impl Logic for NetIn {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, server, window, mailbox, registers);
        for i in 0..2 {
            self.doors[i].clock.next = self.clock.val();
            LinkEnd::link(&mut self.ports[i], &mut self.doors[i].link);
            Received::join(&mut self.doors[i].received, &mut self.server.received[i]);
            Call::join(&mut self.doors[i].call, &mut self.server.calls[i]);
            Service::join(&mut self.server.services[i], &mut self.doors[i].service);
        }
        Settings::join(&mut self.settings, &mut self.server.settings);

        Body::join(&mut self.server.body, &mut self.window.body);
        Use::join(&mut self.server.to_window, &mut self.window.orders);
        Grant::join(&mut self.registers.grant, &mut self.window.grant);
        self.server.fits.next = self.window.fits.val();
        self.server.writing.next = self.window.writing.val();
        self.server.fetched.next = self.window.word.val();
        Access::join(&mut self.window.memory, &mut self.memory);
        self.window.memory_answer.next = self.memory_answer.val();

        Body::join(&mut self.server.body, &mut self.mailbox.body);
        Delivery::join(&mut self.server.to_mailbox, &mut self.mailbox.delivery);
        Dialogue::join(&mut self.mailbox.dialogue, &mut self.server.dialogue);
        Dialogue::join(&mut self.mailbox.dialogue, &mut self.registers.dialogue);
        Commands::join(&mut self.registers.commands, &mut self.mailbox.commands);
        self.mailbox.patience.next = self.settings.patience.val();
        self.mail.next = self.mailbox.dialogue.unread.val();

        Responder::link(&mut self.wb, &mut self.registers.wb);
        self.registers.reset.next = self.reset.val();
        self.registers.memory_words.next = self.memory_words.val();
        self.registers.mail_word.next = self.mailbox.mail_word.val();
        self.registers.remote_reset.next = self.server.to_mailbox.reset.val();
    }
}
