//! What is to become of an intact frame. All at once.

use rust_hdl::prelude::*;
use troop_spec::{map::net::net_in::Move, net::Kind};

use super::mailbox::Dialogue;
use crate::{net::words::Header, parts::bundle};

bundle! {
    /// A frame's fate.
    pub struct Verdict {
        /// At most one of these four: the reply, or that the mailbox is to give it when it can.
        accept: Bit,
        refuse: Bit,
        busy: Bit,
        attach: Bit,
        /// At most one of these four: the effect.
        reset: Bit,
        fetch: Bit,
        commit: Bit,
        deliver: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Judge {
    pub header: Header<In>,
    /// An earlier attempt at the same leg has had its effect.
    pub repeat: Signal<In, Bit>,
    /// A read or write lies in the window.
    pub fits: Signal<In, Bit>,
    /// There was room for the body in the mailbox, from its first word on.
    pub kept: Signal<In, Bit>,
    pub dialogue: Dialogue<In>,
    pub verdict: Verdict<Out>,
    from_caller: Signal<Local, Bit>,
    may_begin: Signal<Local, Bit>,
    may_go_on: Signal<Local, Bit>,
}

impl Logic for Judge {
    #[hdl_gen]
    fn update(&mut self) {
        self.from_caller.next = self.header.source.val() == self.dialogue.caller.val();
        // A caller that begins anew has given up on its last dialogue.
        self.may_begin.next =
            self.kept.val() & ((self.dialogue.phase.val() == Move::Free) | self.from_caller.val());
        self.may_go_on.next =
            self.kept.val() & (self.dialogue.phase.val() == Move::Open) & self.from_caller.val();

        self.verdict.reset.next = (self.header.kind.val() == Kind::Reset) & !self.repeat.val();
        self.verdict.fetch.next = (self.header.kind.val() == Kind::Read) & self.fits.val();
        self.verdict.commit.next =
            (self.header.kind.val() == Kind::Write) & self.fits.val() & !self.repeat.val();
        self.verdict.deliver.next = ((self.header.kind.val() == Kind::Post) & self.may_begin.val())
            | (!self.repeat.val()
                & (((self.header.kind.val() == Kind::Rop) & self.may_begin.val())
                    | ((self.header.kind.val() == Kind::Respond) & self.may_go_on.val())
                    | ((self.header.kind.val() == Kind::Final) & self.may_go_on.val())));

        self.verdict.accept.next = false;
        self.verdict.busy.next = false;
        self.verdict.attach.next = false;
        if (self.header.kind.val() == Kind::Noop) | (self.header.kind.val() == Kind::Reset) {
            self.verdict.accept.next = true;
        } else if self.header.kind.val() == Kind::Read {
            self.verdict.accept.next = self.fits.val();
        } else if self.header.kind.val() == Kind::Write {
            self.verdict.accept.next = self.fits.val() | self.repeat.val();
        } else if self.header.kind.val() == Kind::Final {
            self.verdict.accept.next = self.may_go_on.val() | self.repeat.val();
        } else if self.header.kind.val() == Kind::Post {
            // Nobody hears it; but like all that is turned down, a post leaves no record.
            self.verdict.busy.next = true;
        } else if self.repeat.val() {
            self.verdict.attach.next = self.from_caller.val();
        } else {
            self.verdict.attach.next = self.verdict.deliver.val();
            self.verdict.busy.next = (self.header.kind.val() == Kind::Rop) & !self.may_begin.val();
        }
        self.verdict.refuse.next =
            !self.verdict.accept.val() & !self.verdict.busy.val() & !self.verdict.attach.val();
    }
}
