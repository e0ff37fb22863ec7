//! LiteX's own host tools, on a served board.

use std::{
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::Path,
    process::Command,
};

use crate::user::{Outcome, Server, User};

#[test]
#[ignore = "fetches LiteX from PyPI"]
fn litex_reads_and_writes_registers_and_its_dump_changes_none() {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("litex");
    let tool = |name| Command::new(home.join("bin").join(name));
    Outcome::of(Command::new("python3").args(["-m", "venv"]).arg(&home)).ok();
    Outcome::of(tool("pip").args(["install", "litex==2024.12"])).ok();

    let user = User::new();
    let _board = user.serve("--board icebreaker --profile link");
    user.save("csr.csv", user.troop("regs --format csv").ok());
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap();
    let (host, port) = (address.ip().to_string(), address.port().to_string());
    let mut server = tool("litex_server");
    server.args(["--bind-ip", &host, "--bind-port", &port, "--uart", "--uart-port"]);
    let _server =
        Server::start(server.arg(user.path("board")), || TcpStream::connect(address).is_ok());

    let cli = |arguments: &[&str]| {
        let mut cli = tool("litex_cli");
        cli.current_dir(user.path("")).args(["--host", &host, "--port", &port]);
        Outcome::of(cli.args(arguments)).ok()
    };
    assert_eq!(cli(&["--ident"]).trim_end_matches(['\0', '\n']), "Troop station, network, WAPERS");
    assert!(cli(&["--read", "ctrl_scratch"]).contains(" 0x12345678"));
    cli(&["--write", "ctrl_scratch", "0xfeedf00d"]);
    // The log's clock runs whether it is read or not.
    let dump =
        || Vec::from_iter(cli(&["--regs"]).lines().filter(|it| !it.contains("log_now"))).join("\n");
    let registers = dump();
    assert!(registers.contains("0x00000000 no_state"), "{registers}");
    assert_eq!(dump(), registers);
    assert!(registers.contains("0xfeedf00d ctrl_scratch"), "{registers}");
    assert!(registers.contains("0x54726f70 ctrl_magic"), "{registers}");
}
