//! The README, CONTRIBUTING.md and the pages of docs/, as a reader follows them.

use std::{
    env, fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use rstest::rstest;

use crate::user::{Outcome, TROOP, User, repository};

/// Lines that install or synthesise, which `.ci/run` and `scripts/long` try.
const SLOW: [&str; 2] = ["scripts/", "troop synth"];

fn pages() -> Vec<(PathBuf, String)> {
    let paths = ["README.md", "CONTRIBUTING.md", "docs"].map(|it| markdown_in(&repository(it)));
    paths
        .into_iter()
        .flatten()
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn markdown_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| markdown_in(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((path.extension() == Some("md".as_ref())).then(|| path.into())),
    }
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

#[rstest]
fn its_blocks_run(#[values("sh", "tao")] language: &str) {
    let mut tried = 0;
    for (path, page) in pages() {
        let (user, blocks) = (User::new(), blocks(&page));
        user.install();
        symlink(repository("examples"), user.path("examples")).unwrap();
        for (at, (_, text)) in blocks.iter().enumerate().filter(|(_, block)| block.0 == language) {
            println!("{}:\n{text}", path.display());
            let printed = match language {
                "sh" => shell(&user, text),
                _ => {
                    user.save("block.tao", text);
                    user.troop("run block.tao --on model").ok()
                }
            };
            if let Some(("output", shown)) = blocks.get(at + 1) {
                assert_eq!(printed.trim_end(), *shown);
            }
            tried += 1;
        }
    }
    assert!(tried >= 5);
}

fn shell(user: &User, text: &str) -> String {
    let lines =
        Vec::from_iter(text.lines().filter(|line| !SLOW.iter().any(|it| line.starts_with(it))));
    let folder = Path::new(TROOP).parent().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-ec", &format!("{}\nwait", lines.join("\n"))]).current_dir(user.path(""));
    bash.env("PATH", format!("{}:{}", folder.display(), env::var("PATH").unwrap()));
    Outcome::of(bash.env("PKG_CONFIG_PATH", user.path("lib/pkgconfig"))).ok()
}

#[test]
fn its_links_lead_somewhere() {
    for (path, page) in pages() {
        for link in page.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let names = |line: &str| {
                let kept = line.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
                line.starts_with('#')
                    && String::from_iter(kept).trim().to_lowercase().replace(' ', "-") == anchor
            };
            let has_anchor = || fs::read_to_string(&target).unwrap().lines().any(names);
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {link}",
                path.display()
            );
        }
    }
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    let listed = fs::read_to_string(repository("tests/src/lib.rs")).unwrap();
    for (path, page) in pages() {
        let name = path.strip_prefix(repository("")).unwrap().display();
        let languages = Vec::from_iter(blocks(&page).into_iter().map(|block| block.0));
        // Rustdoc takes a block with no language for Rust.
        assert!(!languages.contains(&""), "{name} has a block with no language");
        assert!(!languages.iter().any(|it| it.contains("ignore")), "{name} hides a block");
        assert_eq!(
            page.contains("```rust"),
            listed.contains(&format!("#[doc = include_str!(\"../../{name}\")]")),
            "tests/src/lib.rs must list {name} if, and only if, it has Rust"
        );
    }
}

#[test]
fn the_files_that_it_names_exist() {
    let folders = ["boards/", "docs/", "examples/", "hdl/", "scripts/", "sim/", "sw/", "tests/"];
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2);
        let quoted = prose.flat_map(|text| text.split('`').skip(1).step_by(2));
        let names = quoted.filter_map(|text| text.split_whitespace().next());
        for name in names.filter(|name| folders.iter().any(|it| name.starts_with(it))) {
            assert!(repository(name).exists(), "{}: {name}", path.display());
        }
    }
}

/// Not the lines that it removes, since those are gone once a reader has followed it.
#[test]
fn the_lines_that_a_diff_shows_are_in_their_files() {
    let page = fs::read_to_string(repository("CONTRIBUTING.md")).unwrap();
    let diffs = blocks(&page).into_iter().filter(|block| block.0 == "diff");
    let changes = Vec::from_iter(diffs.flat_map(|block| block.1.split("--- ").skip(1)));
    assert!(changes.len() >= 5);
    for (name, lines) in changes.iter().map(|change| change.split_once('\n').unwrap()) {
        let file = fs::read_to_string(repository(name)).unwrap();
        for line in lines.lines().filter_map(|line| line.strip_prefix(' ')) {
            assert!(file.lines().any(|it| it == line), "{name} has no line `{line}`");
        }
    }
}

#[test]
fn the_shell_completes_commands() {
    let script = "source <(troop completions bash); COMP_WORDS=(troop swe); COMP_CWORD=1; _troop troop swe troop; echo $COMPREPLY";
    assert_eq!(shell(&User::new(), script), "sweep\n");
}
