//! A user with an empty folder.

use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const TROOP: &str = env!("CARGO_BIN_EXE_troop");

/// A file of the repository.
pub fn repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

pub struct User(TempDir);

/// What a command gave.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        Self::reading(command, Stdio::null())
    }

    fn reading(command: &mut Command, input: Stdio) -> Self {
        let output = command.stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Its standard output, since it must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, saying: &str) {
        assert!(self.status == Some(status) && self.err.contains(saying), "{self:#?}");
    }
}

/// A process that ends with the test.
pub struct Server(pub Child);

impl Server {
    /// Starts `command`, and waits until it is `ready`.
    pub fn start(command: &mut Command, ready: impl Fn() -> bool) -> Self {
        let mut server = Self(command.stdout(Stdio::null()).spawn().unwrap());
        server.wait_until(ready);
        server
    }

    /// Sends it a signal, and waits for its end.
    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        self.0.wait().unwrap()
    }

    pub fn wait_until(&mut self, ready: impl Fn() -> bool) {
        while !ready() {
            assert_eq!(self.0.try_wait().unwrap(), None, "the command has ended");
            thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl User {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// One whose folder holds `source` as `p.tao`.
    pub fn with(source: impl AsRef<[u8]>) -> Self {
        let user = Self::new();
        user.save("p.tao", source);
        user
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Saves a shell script that can be run.
    pub fn script(&self, name: &str, body: &str) {
        self.save(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn open(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.open(name)).unwrap()
    }

    pub fn files(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    /// Copies a published gauge field.
    pub fn fetch_gauge_field(&self, name: &str) {
        let data = PathBuf::from(env::var_os("TROOP_DATA").unwrap());
        self.save(name, fs::read(data.join("gauge").join(name)).unwrap());
    }

    /// `troop` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(TROOP);
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn troop(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// The same, with `text` on standard input.
    pub fn typing(&self, line: &str, text: &str) -> Outcome {
        self.save("typed", text);
        Outcome::reading(
            &mut self.command(line),
            fs::File::open(self.path("typed")).unwrap().into(),
        )
    }

    /// Lays the folder out as `scripts/install` does, with the library that is beside the tests.
    pub fn install(&self) {
        let tests = env::current_exe().unwrap();
        let (include, pc) = (repository("sw/capi/include"), repository("sw/capi/troop.pc"));
        if fs::create_dir_all(self.path("lib/pkgconfig")).is_ok() && !self.path("include").exists()
        {
            symlink(tests.with_file_name("libtroop.so"), self.path("lib/libtroop.so")).unwrap();
            symlink(include, self.path("include")).unwrap();
            fs::copy(pc, self.path("lib/pkgconfig/troop.pc")).unwrap();
        }
    }

    /// Compiles a C file of the repository as the README says to.
    pub fn compile(&self, source: &str, program: &str) {
        self.install();
        let line = r#"cc -Wall -Wextra -Werror -Wno-sign-compare "$0" $(pkg-config --cflags --libs troop) -lm -o "$1""#;
        let mut command = Command::new("sh");
        command.args(["-c", line]).arg(repository(source)).arg(program).current_dir(&self.0);
        Outcome::of(command.env("PKG_CONFIG_PATH", self.path("lib/pkgconfig"))).ok();
    }

    /// A program in the folder.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.path(name));
        command.current_dir(&self.0);
        command
    }

    /// Serves boards at the links that `options` name, or else one at the link `board`.
    pub fn serve(&self, options: &str) -> Server {
        let usual = if options.contains("--pty") { "" } else { "--pty board" };
        let line = format!("serve {options} {usual}");
        let links = || line.split("--pty").skip(1).flat_map(|rest| rest.split_whitespace().next());
        Server::start(&mut self.command(&line), || links().all(|link| self.path(link).exists()))
    }
}

/// Checks what the example printed against the values that were published with the field.
#[track_caller]
pub fn assert_published_plaquettes(printed: &str) {
    let found: Vec<f64> = printed.split_whitespace().flat_map(str::parse).collect();
    let errors = found.iter().zip([1.794675, 1.774426]).map(|(a, b)| (a - b).abs());
    assert_eq!(errors.filter(|&error| error <= 2e-6).count(), 2, "{printed}");
}
