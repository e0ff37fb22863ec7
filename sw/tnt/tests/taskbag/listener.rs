//! Who is let in.

use std::{
    io::{ErrorKind, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
    time::Duration,
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_tnt::{Client, Ticket};

use crate::{doubled, doubler, results, server};

#[test]
fn strangers_get_nothing_and_disturb_nothing() {
    let (server, mut random) = (server("", 50), ChaCha8Rng::seed_from_u64(1));
    let address = server.ticket().address();
    let wrong = Client::join(format!("guess@{address}").parse().unwrap()).err().unwrap();
    assert!(wrong.to_string().ends_with("the secret is wrong"), "{wrong}");
    for _ in 0..20 {
        let (mut stream, mut heard) = (TcpStream::connect(address).unwrap(), Vec::new());
        let _ = stream.write_all(&Vec::from_iter(
            (0..random.random_range(8..5000)).map(|_| random.random::<u8>()),
        ));
        let _ = stream.read_to_end(&mut heard);
        assert_eq!(heard, []);
    }
    let _lingering: Vec<_> = (0..300).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert!(server.clients().is_empty());
    doubler(&server);
    assert_eq!(results(&server), doubled(0..50));
}

#[test]
fn only_the_latest_128_strangers_may_linger() {
    let server = server("--silence 600", 0);
    let strangers = [(); 129].map(|()| TcpStream::connect(server.ticket().address()).unwrap());
    let hears = |mut stream: &TcpStream, millis| {
        stream.set_read_timeout(Some(Duration::from_millis(millis))).unwrap();
        stream.read(&mut [0]).map_err(|cause| cause.kind())
    };
    assert_eq!(hears(&strangers[0], 30_000), Ok(0));
    assert_eq!(hears(&strangers[1], 50), Err(ErrorKind::WouldBlock));
    let address = server.ticket().address().to_owned();
    drop(server);
    assert!(hears(&strangers[1], 30_000) == Ok(0) && TcpStream::connect(address).is_err());
}

#[test]
fn a_server_without_the_secret_gets_no_client() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let ticket = format!("secret@{}", listener.local_addr().unwrap()).parse().unwrap();
    let impostor = thread::spawn(move || {
        let (mut stream, mut heard) = (listener.accept().unwrap().0, Vec::new());
        stream.write_all(&[&b"\x7fTNT\x02\0\0\0\0\x30"[..], &[9; 48]].concat()).unwrap();
        stream.read_to_end(&mut heard).unwrap()
    });
    assert!(Client::join(ticket).err().unwrap().to_string().ends_with("the secret is wrong"));
    assert_eq!(impostor.join().unwrap(), 8 + 2 + 48);
}

#[test]
fn a_server_of_another_version_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let ticket = format!("secret@{}", listener.local_addr().unwrap()).parse().unwrap();
    thread::spawn(move || listener.accept().unwrap().0.read_exact(&mut [0; 8]));
    let error = Client::join(ticket).err().unwrap().to_string();
    assert!(error.ends_with("it does not speak this version of TNT"), "{error}");
}

#[test]
fn a_ticket_has_a_secret_a_host_and_a_port() {
    let ticket: Ticket = " a@b@host:1\r\n".parse().unwrap();
    assert_eq!((ticket.address(), &*ticket.to_string()), ("host:1", "a@b@host:1"));
    for wrong in ["", "host:1", "@host:1", "secret@host"] {
        assert!(wrong.parse::<Ticket>().is_err(), "{wrong}");
    }
}
