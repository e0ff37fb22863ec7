//! The README and the pages of docs/, as a reader follows them.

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
    let paths = markdown_in(&repository("docs")).into_iter().chain([repository("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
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
fn the_shell_completes_commands() {
    let script = "source <(troop completions bash); COMP_WORDS=(troop swe); COMP_CWORD=1; _troop troop swe troop; echo $COMPREPLY";
    assert_eq!(shell(&User::new(), script), "sweep\n");
}
