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

pub struct Proxy {
    pub ticket: Ticket,
    state: Arc<State>,
    /// Towards the server, one for each connection so far.
    ends: Arc<Mutex<Vec<TcpStream>>>,
}

#[derive(Default)]
struct State {
    is_mute: AtomicBool,
    /// Towards the server and from it: all that it has carried, and the place of a byte to damage.
    ways: [Mutex<(Vec<u8>, Option<usize>)>; 2],
}

fn carry(from: &TcpStream, to: &TcpStream, lag: Duration, state: Arc<State>, way: usize) {
    let ([mut from, mut to], mut bytes) = ([from, to].map(|it| it.try_clone().unwrap()), [0; 4096]);
    thread::spawn(move || {
        while let Ok(count @ 1..) = from.read(&mut bytes) {
            thread::sleep(lag);
            if !state.is_mute.load(Ordering::SeqCst) {
                let mut way = state.ways[way].lock().unwrap();
                if let Some(at) =
                    way.1.and_then(|at| at.checked_sub(way.0.len())).filter(|&at| at < count)
                {
                    bytes[at] ^= 1;
                }
                way.0.extend(&bytes[..count]);
                drop(way);
                let _ = to.write_all(&bytes[..count]);
            }
        }
        to.shutdown(Shutdown::Both)
    });
}

impl Proxy {
    pub fn to(server: &Server) -> Self {
        Self::lagging(server, Duration::ZERO)
    }

    pub fn lagging(server: &Server, lag: Duration) -> Self {
        let (listener, goal) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), server.ticket().address().to_owned());
        let ticket =
            server.ticket().to_string().replace(&goal, &listener.local_addr().unwrap().to_string());
        let proxy =
            Self { ticket: ticket.parse().unwrap(), state: Arc::default(), ends: Arc::default() };
        let (state, ends) = (proxy.state.clone(), proxy.ends.clone());
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(&goal) else { continue };
                ends.lock().unwrap().push(far.try_clone().unwrap());
                carry(&near, &far, lag, state.clone(), 0);
                carry(&far, &near, lag, state.clone(), 1);
            }
        });
        proxy
    }

    /// While it is mute, all bytes are lost.
    pub fn mute(&self, is_mute: bool) {
        self.state.is_mute.store(is_mute, Ordering::SeqCst);
    }

    /// What has gone to the server, and what has come from it.
    pub fn carried(&self) -> [Vec<u8>; 2] {
        self.state.ways.each_ref().map(|way| way.lock().unwrap().0.clone())
    }

    /// Flips a bit so many bytes from now, on one of those two ways.
    pub fn damage(&self, way: usize, after: usize) {
        let (carried, damaged) = &mut *self.state.ways[way].lock().unwrap();
        *damaged = Some(carried.len() + after);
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
