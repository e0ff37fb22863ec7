//! The hosts file, and the chooser.

use std::{
    fs::File,
    io::{self, BufRead, Read, Write},
    path::Path,
    process::{Command, Stdio},
};

use crate::{Error, Result, farm::MAX_WORKERS, plain, system};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// How many hosts are asked for their load at once.
const PROBES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    pub name: String,
    pub slots: u32,
}

impl Host {
    /// `ssh`, to run a line of the remote shell's.
    pub fn ssh(&self, line: &str) -> Command {
        let mut command = Command::new("ssh");
        command.args([
            "-T",
            "-o",
            "BatchMode=yes",
            "-o",
            "ConnectTimeout=10",
            "--",
            &self.name,
            line,
        ]);
        command
    }

    /// `HOST`, `HOST N`, `HOST:N` or `HOST slots=N`.
    fn parse(line: &str) -> Option<Self> {
        let is_gap = |it: char| {
            it.is_whitespace()
                || ",;=\"".contains(it)
                || it == ':' && line.matches(':').count() == 1
        };
        let words: Vec<_> = line.split(is_gap).filter(|word| !word.is_empty()).collect();
        let (name, slots) = match words[..] {
            [name] => (name, "1"),
            [name, slots] => (name, slots),
            [name, key, slots] if key.eq_ignore_ascii_case("slots") => (name, slots),
            _ => return None,
        };
        let is_name = !name.starts_with('-')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-@:%".contains(it));
        Some(Self { name: name.into(), slots: slots.parse().ok().filter(|_| is_name)? })
    }
}

pub fn read(path: &Path) -> Result<Vec<Host>> {
    let (mut bytes, shown) = (Vec::new(), path.display());
    let read =
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(system(format!("cannot read {shown}")))? as u64 > MAX_FILE_BYTES {
        return Err(Error::Input(format!("{shown} is larger than the limit of 1 MiB")));
    }
    parse(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|why| Error::Input(format!("{shown}: {why}")))
}

fn parse(text: &str) -> std::result::Result<Vec<Host>, String> {
    let mut hosts = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_matches(|it: char| it.is_whitespace() || ",;".contains(it));
        let wrong = || {
            format!(
                "line {number} is `{}`, and not a host's name with perhaps a number of clients",
                plain(line)
            )
        };
        hosts.extend((!line.is_empty()).then(|| Host::parse(line).ok_or_else(wrong)).transpose()?);
    }
    match hosts.iter().map(|host| u64::from(host.slots)).sum::<u64>() {
        0 => Err("it names no client".into()),
        count if count > MAX_WORKERS.into() => {
            Err(format!("{count} clients are more than the limit of {MAX_WORKERS}"))
        }
        _ => Ok(hosts),
    }
}

/// Lists the hosts with their loads, and gives those that the user then names.
pub fn choose(
    hosts: &[Host],
    input: &mut impl BufRead,
    output: &mut impl Write,
) -> io::Result<Vec<Host>> {
    let mut answering = Vec::new();
    for (first, some) in (1..).step_by(PROBES).zip(hosts.chunks(PROBES)) {
        let ask = |host: &Host| {
            host.ssh("uptime")
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
        };
        for (number, (host, probe)) in
            (first..).zip(some.iter().zip(some.iter().map(ask).collect::<Vec<_>>()))
        {
            let said = probe?.wait_with_output()?;
            let load = String::from_utf8_lossy(&said.stdout);
            let load = if said.status.success() {
                load.rfind("load").map_or(&*load, |at| &load[at..])
            } else {
                "does not answer"
            };
            writeln!(
                output,
                "{number:4}  {:24} {:4}  {}",
                host.name,
                host.slots,
                plain(load.trim())
            )?;
            answering.extend(said.status.success().then_some(number));
        }
    }
    loop {
        write!(output, "Which hosts, as in 1 3-5? [all that answer] ")
            .and_then(|()| output.flush())?;
        let line = input.lines().next().ok_or(io::ErrorKind::UnexpectedEof)??;
        if let Some(chosen) = if line.trim().is_empty() {
            Some(answering.clone())
        } else {
            numbers(&line, hosts.len())
        } {
            return Ok((1..)
                .zip(hosts)
                .filter(|(number, _)| chosen.contains(number))
                .map(|it| it.1.clone())
                .collect());
        }
    }
}

fn numbers(line: &str, most: usize) -> Option<Vec<usize>> {
    let number = |text: &str| text.parse().ok().filter(|it| (1..=most).contains(it));
    let mut all = Vec::new();
    for word in line.split([' ', ',', '\t', '\r']).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        all.extend(number(first)?..=number(last)?);
    }
    Some(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_people_write_it() {
        let hosts =
            parse("# the lab\r\n\r\nann@a.example 4\rb:2 # old\n\tc SLOTS=3\n\"d\",5\n;;\nfe80::1")
                .unwrap();
        let found: Vec<_> = hosts.iter().map(|host| (host.name.as_str(), host.slots)).collect();
        assert_eq!(found, [("ann@a.example", 4), ("b", 2), ("c", 3), ("d", 5), ("fe80::1", 1)]);
    }

    #[test]
    fn what_is_no_name_never_reaches_ssh() {
        for line in ["-oProxyCommand=1", "$(reboot)", "a;b", "a b", "a -1"] {
            assert!(
                parse(&format!("ok\n{line}"))
                    .unwrap_err()
                    .starts_with(&format!("line 2 is `{line}`"))
            );
        }
    }

    #[test]
    fn a_choice_is_numbers_and_ranges() {
        assert_eq!([numbers("1, 3-5", 5), numbers("6", 5)], [Some(vec![1, 3, 4, 5]), None]);
    }
}
