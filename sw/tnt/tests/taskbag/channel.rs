//! What a connection shows to the network, and takes from it.

use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
};

use troop_tnt::{Client, Server};

use crate::{farm, named, proxy::Proxy, results, server, until};

fn echo(client: Client) {
    thread::spawn(|| client.serve(|task| Ok(task.into())));
}

#[test]
fn nothing_of_a_job_crosses_in_the_clear() {
    let server = Server::open(&farm(""), "private kind", b"private common".into()).unwrap();
    // Some fill a frame to its last byte, or pass that by one.
    let text = b"private task".iter().copied().cycle();
    let tasks = Vec::from_iter(
        (65_490..65_530)
            .chain([0, 300_000])
            .map(|length| Vec::from_iter(text.clone().take(length))),
    );
    tasks.iter().for_each(|task| _ = server.add(task.clone()).unwrap());
    let proxy = Proxy::to(&server);
    let mut client = named(&proxy.ticket, "private name");
    client.set_bag(1);
    echo(client);
    assert!(results(&server).into_values().eq(tasks.into_iter().map(Ok)));
    let ticket = server.ticket().to_string();
    for carried in proxy.carried() {
        let text = String::from_utf8_lossy(&carried);
        assert!(
            carried.len() > 40 * 65_490
                && !text.contains("private")
                && !text.contains(&ticket[..32])
        );
    }
}

#[test]
fn a_changed_bit_ends_the_connection_and_changes_no_result() {
    for way in [0, 1] {
        let server = server("--silence 2", 0);
        server.add(vec![7; 5000]).unwrap();
        let proxy = Proxy::to(&server);
        let client = named(&proxy.ticket, "ann");
        proxy.damage(way, 2500);
        echo(client);
        assert_eq!(results(&server)[&0], Ok(vec![7; 5000]));
        assert!(proxy.connections() > 1);
    }
}

#[test]
fn a_recording_is_worth_nothing() {
    let server = server("--silence 600", 0);
    let proxy = Proxy::to(&server);
    let mut client = Client::connect(proxy.ticket.clone()).unwrap();
    client.verify().unwrap();
    let before = proxy.carried()[0].len();
    client.verify().unwrap();
    let frame = proxy.carried()[0].split_off(before);
    client.register(Some("ann")).unwrap();
    let [recording, _] = proxy.carried();
    proxy.tell_server(&frame);
    until(|| server.clients().is_empty());

    let (mut stream, mut heard) =
        (TcpStream::connect(server.ticket().address()).unwrap(), Vec::new());
    stream.write_all(&recording).unwrap();
    let _ = stream.read_to_end(&mut heard);
    assert!(heard.len() <= 8 + 2 + 48 && server.clients().is_empty());
}
