//! Stands between clients and their server, and fails when it is told to.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use troop_tnt::{Server, Ticket};

pub struct Cable {
    pub ticket: Ticket,
    is_mute: Arc<AtomicBool>,
    /// Towards the server, one for each connection so far.
    ends: Arc<Mutex<Vec<TcpStream>>>,
}

fn carry(from: &TcpStream, to: &TcpStream, lag: Duration, is_mute: Arc<AtomicBool>) {
    let ([mut from, mut to], mut bytes) = ([from, to].map(|it| it.try_clone().unwrap()), [0; 4096]);
    thread::spawn(move || {
        while let Ok(count @ 1..) = from.read(&mut bytes) {
            thread::sleep(lag);
            if !is_mute.load(Ordering::SeqCst) {
                let _ = to.write_all(&bytes[..count]);
            }
        }
        to.shutdown(Shutdown::Both)
    });
}

impl Cable {
    pub fn to(server: &Server) -> Self {
        Self::lagging(server, Duration::ZERO)
    }

    pub fn lagging(server: &Server, lag: Duration) -> Self {
        let (listener, goal) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), server.ticket().address().to_owned());
        let ticket =
            server.ticket().to_string().replace(&goal, &listener.local_addr().unwrap().to_string());
        let cable =
            Self { ticket: ticket.parse().unwrap(), is_mute: Arc::default(), ends: Arc::default() };
        let (is_mute, ends) = (cable.is_mute.clone(), cable.ends.clone());
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(&goal) else { continue };
                ends.lock().unwrap().push(far.try_clone().unwrap());
                carry(&near, &far, lag, is_mute.clone());
                carry(&far, &near, lag, is_mute.clone());
            }
        });
        cable
    }

    /// While it is mute, all bytes are lost.
    pub fn mute(&self, is_mute: bool) {
        self.is_mute.store(is_mute, Ordering::SeqCst);
    }

    pub fn cut(&self) {
        self.ends.lock().unwrap().iter().for_each(|end| _ = end.shutdown(Shutdown::Both));
    }

    pub fn tell_server(&self, bytes: &[u8]) {
        self.ends.lock().unwrap().last().unwrap().write_all(bytes).unwrap();
    }

    pub fn connections(&self) -> usize {
        self.ends.lock().unwrap().len()
    }
}
