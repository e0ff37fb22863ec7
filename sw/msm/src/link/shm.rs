//! Shared memory. The card is memory of the reader's, which it hands to the writer through a socket.
//! A port is that socket's name: it is free again when its last holder has gone, and leaves nothing behind.

use std::{
    fs::File,
    io::ErrorKind,
    sync::atomic::AtomicU32,
    thread,
    time::{Duration, Instant},
};

use troop_bus::local::{Channel, Listener};

use super::{Inlet, Liveness, Outlet};
use crate::{
    Result, Shape,
    os::{Rest, Shared},
    protocol::{Card, Done, Lost, Memory, Sign, VERSION, Write, get},
    settings::End,
};

const REST: Rest = Rest::millis(5);

fn name(end: &End) -> String {
    format!("msm-{VERSION}/{}/{}", end.id, end.port)
}

fn claim(end: &End) -> Result<Listener> {
    Listener::bind(&name(end)).map_err(|cause| {
        if cause.kind() == ErrorKind::AddrInUse { end.in_use() } else { cause.into() }
    })
}

pub struct WriterEnd {
    port: Listener,
    partner: String,
    line: Option<Channel>,
    card: Option<Memory<Shared<AtomicU32>>>,
}

impl WriterEnd {
    pub fn new([own, partner]: &[End; 2]) -> Result<Self> {
        Ok(Self { port: claim(own)?, partner: name(partner), line: None, card: None })
    }

    /// Takes the card when it comes, and drops it when the reader goes.
    fn listen(&mut self) {
        match self.line.as_ref().map(Channel::receive_file) {
            Some(Ok(Some(file))) => self.card = Shared::of(&file).ok().map(Memory),
            Some(Err(cause)) if cause.kind() == ErrorKind::WouldBlock => {}
            _ => (self.line, self.card) = (None, None),
        }
    }
}

impl Write for WriterEnd {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        self.card.as_mut().ok_or(Lost)?.write(at, words)
    }
}

impl Outlet for WriterEnd {
    fn look(&mut self, wait: Duration) -> std::result::Result<Option<Sign>, Lost> {
        let mut since = None;
        loop {
            if let Some(card) = &mut self.card {
                card.fence();
                return get(card, Sign::AT).map(Some);
            }
            self.line.as_ref().ok_or(Lost)?;
            if since.get_or_insert_with(Instant::now).elapsed() >= wait {
                return Ok(None);
            }
            thread::sleep(Duration::from_micros(200));
            self.listen();
        }
    }

    fn service(&mut self) -> Rest {
        // A reader calls only to learn that the port is held.
        while let Ok(Some(_)) = self.port.accept() {}
        self.listen();
        self.line = self.line.take().or_else(|| Channel::connect(&self.partner).ok());
        REST
    }
}

pub struct ReaderEnd {
    port: Listener,
    partner: String,
    file: File,
    card: Memory<Shared<AtomicU32>>,
    guests: Vec<Channel>,
}

impl ReaderEnd {
    pub fn new([own, partner]: &[End; 2], shape: Shape) -> Result<Self> {
        let (port, file) = (claim(own)?, Shared::<AtomicU32>::file(shape.card_words())?);
        Ok(Self {
            port,
            partner: name(partner),
            card: Memory(Shared::of(&file)?),
            file,
            guests: Vec::new(),
        })
    }
}

impl Inlet for ReaderEnd {
    fn card(&mut self) -> &mut dyn Card {
        &mut self.card
    }

    fn service(&mut self, _: bool) -> (Liveness, Rest) {
        self.guests.retain(|guest| {
            guest.receive_file().is_err_and(|it| it.kind() == ErrorKind::WouldBlock)
        });
        while let Ok(Some(guest)) = self.port.accept() {
            self.guests.extend(guest.send_file(&self.file).ok().map(|()| guest));
        }
        (if self.guests.is_empty() { Liveness::Gone } else { Liveness::Unknown }, REST)
    }

    fn is_prompt(&self) -> bool {
        Channel::connect(&self.partner).is_ok()
    }
}
