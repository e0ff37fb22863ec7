//! The layers of docs/architecture.md, held against `cargo metadata`.

use std::{collections::BTreeMap, process::Command};

use serde_json::Value;

/// From the bottom up.
const LAYERS: [&[&str]; 9] = [
    &["spec", "zz", "fields"],
    &["bus", "object"],
    &["hdl", "tao", "net"],
    &["runtime", "afapi", "msm", "tnt"],
    &["sim", "boards", "model"],
    &["backend", "debug"],
    &["launch", "job"],
    &["verify", "bench"],
    &["troop", "capi", "python", "tests", "heat-cluster", "own-block"],
];

/// What each crate of the workspace needs in order to build, leaving its tests aside.
fn needs() -> BTreeMap<String, Vec<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let name = |of: &Value| of["name"].as_str().unwrap().trim_start_matches("troop-").to_owned();
    let packages = metadata["packages"].as_array().unwrap().iter().map(|package| {
        let needed = package["dependencies"].as_array().unwrap().iter();
        (name(package), needed.filter(|it| it["kind"] != "dev").map(name).collect())
    });
    packages.collect()
}

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&name))
}

#[test]
fn a_crate_uses_only_the_layers_below_it() {
    for (name, needed) in needs() {
        let own = layer(&name).unwrap_or_else(|| panic!("{name} is in no layer"));
        for other in needed {
            assert!(layer(&other).is_none_or(|theirs| theirs < own), "{name} uses {other}");
        }
    }
}

#[test]
fn a_driver_or_a_model_builds_without_the_hardware() {
    for root in ["job", "bus", "tao", "net", "runtime", "model", "afapi", "msm"] {
        let (mut cargo, package) = (Command::new(env!("CARGO")), format!("troop-{root}"));
        let output =
            cargo.args(["tree", "--edges=no-dev", "--package", &package]).output().unwrap();
        let tree = String::from_utf8(output.stdout).unwrap();
        assert!(tree.contains("troop-spec") && !tree.contains("rust-hdl"), "{root}: {tree}");
    }
}

#[test]
fn the_hardware_knows_only_the_description() {
    let known = needs().remove("hdl").unwrap().into_iter().filter(|name| layer(name).is_some());
    assert_eq!(Vec::from_iter(known), ["spec"]);
}
