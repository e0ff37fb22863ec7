//! A client's connection, with the thread that keeps it alive while a task runs.

use std::{
    io::{self, ErrorKind},
    net::{TcpStream, ToSocketAddrs},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use crate::{
    Ticket,
    channel::{self, Reader, Writer},
    wire::{self, Answer, Request},
};

/// For connecting, and until the server has said what its own is.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Link {
    reader: Reader<TcpStream>,
    writer: Arc<Mutex<Writer<TcpStream>>>,
    /// Dropping it stops the heart.
    heartbeat: Option<mpsc::Sender<()>>,
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut last = Err(ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        last = last.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    last
}

impl Link {
    pub fn open(ticket: &Ticket) -> io::Result<Self> {
        let stream = connect(&ticket.address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
        let (reader, writer) = channel::greet(ticket, [stream.try_clone()?, stream])?;
        Ok(Self { reader, writer: Arc::new(Mutex::new(writer)), heartbeat: None })
    }

    /// From now on it is never silent for long. `orphaned` is called if the server is found to have ended.
    pub fn beat(&mut self, ticket: &Ticket, silence: Duration, orphaned: fn()) -> io::Result<()> {
        self.reader.stream().set_read_timeout(Some(silence))?;
        self.reader.stream().set_write_timeout(Some(silence))?;
        let ((heartbeat, stopped), writer, address) =
            (mpsc::channel(), self.writer.clone(), ticket.address.clone());
        self.heartbeat = Some(heartbeat);
        let heart = move || {
            while stopped.recv_timeout((silence / 4).min(Duration::from_secs(1)))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                let is_cut = wire::send(&mut *writer.lock(), &Request::Alive).is_err();
                if is_cut
                    && connect(&address)
                        .is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused)
                {
                    return orphaned();
                }
            }
        };
        thread::Builder::new().spawn(heart).map(drop)
    }

    pub fn tell(&self, request: &Request) -> io::Result<()> {
        wire::send(&mut *self.writer.lock(), request)
    }

    pub fn ask(&mut self, request: &Request) -> io::Result<Answer> {
        self.tell(request)?;
        loop {
            match wire::receive(&mut self.reader)? {
                Answer::Alive => {}
                answer => return Ok(answer),
            }
        }
    }
}
