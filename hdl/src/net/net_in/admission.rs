//! What is to become of an intact frame. All at once.

use rust_hdl::prelude::*;
use troop_spec::{map::net::net_in::Move, net::Kind};

use super::mailbox::Dialogue;
use crate::{net::words::Header, parts::bundle};

bundle! {
    /// A frame's fate.
    pub struct Decision {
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
pub struct Admission {
    pub header: Header<In>,
    /// An earlier attempt at the same leg has had its effect.
    pub repeat: Signal<In, Bit>,
    /// A read or write lies in the window.
    pub fits: Signal<In, Bit>,
    /// There was room for the body in the mailbox, from its first word on.
    pub kept: Signal<In, Bit>,
    pub dialogue: Dialogue<In>,
    pub decision: Decision<Out>,
    from_caller: Signal<Local, Bit>,
    may_begin: Signal<Local, Bit>,
    may_go_on: Signal<Local, Bit>,
}

impl Logic for Admission {
    #[hdl_gen]
    fn update(&mut self) {
        self.from_caller.next = self.header.source.val() == self.dialogue.caller.val();
        // A caller that begins anew has given up on its last dialogue.
        self.may_begin.next =
            self.kept.val() & ((self.dialogue.phase.val() == Move::Free) | self.from_caller.val());
        self.may_go_on.next =
            self.kept.val() & (self.dialogue.phase.val() == Move::Open) & self.from_caller.val();

        self.decision.reset.next = (self.header.kind.val() == Kind::Reset) & !self.repeat.val();
        self.decision.fetch.next = (self.header.kind.val() == Kind::Read) & self.fits.val();
        self.decision.commit.next =
            (self.header.kind.val() == Kind::Write) & self.fits.val() & !self.repeat.val();
        self.decision.deliver.next = ((self.header.kind.val() == Kind::Post)
            & self.may_begin.val())
            | (!self.repeat.val()
                & (((self.header.kind.val() == Kind::Rop) & self.may_begin.val())
                    | ((self.header.kind.val() == Kind::Respond) & self.may_go_on.val())
                    | ((self.header.kind.val() == Kind::Final) & self.may_go_on.val())));

        self.decision.accept.next = false;
        self.decision.busy.next = false;
        self.decision.attach.next = false;
        if (self.header.kind.val() == Kind::Noop) | (self.header.kind.val() == Kind::Reset) {
            self.decision.accept.next = true;
        } else if self.header.kind.val() == Kind::Read {
            self.decision.accept.next = self.fits.val();
        } else if self.header.kind.val() == Kind::Write {
            self.decision.accept.next = self.fits.val() | self.repeat.val();
        } else if self.header.kind.val() == Kind::Final {
            self.decision.accept.next = self.may_go_on.val() | self.repeat.val();
        } else if self.header.kind.val() == Kind::Post {
            // Nobody hears it; but like all that is turned down, a post leaves no record.
            self.decision.busy.next = true;
        } else if self.repeat.val() {
            self.decision.attach.next = self.from_caller.val();
        } else {
            self.decision.attach.next = self.decision.deliver.val();
            self.decision.busy.next = (self.header.kind.val() == Kind::Rop) & !self.may_begin.val();
        }
        self.decision.refuse.next =
            !self.decision.accept.val() & !self.decision.busy.val() & !self.decision.attach.val();
    }
}
