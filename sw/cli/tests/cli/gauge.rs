//! Gauge files.

use std::{path::Path, process::Command};

use rstest::rstest;

use crate::user::{Outcome, User, assert_published_plaquettes};

#[rstest]
fn a_field_comes_back_from_each_format_unless_a_bit_has_flipped(
    #[values("milc", "NERSC", "ildg")] format: &str,
) {
    let user = User::new();
    let outputs = format!("--out u=u.npy --out u=u.{format}");
    user.troop(&format!("run montecarlo --on model --set warmup=0 --set sweeps=1 {outputs}")).ok();
    user.troop(&format!("convert u.npy copy --to {format}")).ok();
    user.troop("convert copy back.npy").ok();
    let mut file = user.open(&format!("u.{format}"));
    assert!(user.open("back.npy") == user.open("u.npy") && user.open("copy") == file);

    user.save("cut", &file[..50_000]);
    if format != "ildg" {
        user.save("twice", file.repeat(2));
        user.troop("convert twice out.npy").assert_fails(1, "more data than an SU(3) field");
    }
    file[50_000] ^= 4;
    user.save("flipped", file);
    user.troop("convert flipped out.npy").assert_fails(1, "the file is damaged: its checksum is");
    user.troop("run plaquette --on model --in u=cut").assert_fails(1, "cut: the file is cut off");
    user.troop("run plaquette --on model --set nt=8 --in u=copy")
        .assert_fails(1, "has the shape (4, 4, 4, 4, 4, 3, 3)");
    assert!(!user.path("out.npy").exists());
}

#[test]
fn a_nersc_file_with_two_rows_gets_its_third() {
    let user = User::new();
    // The rows are (0, i, 0) and (0, 0, 1), so the third must be (−i, 0, 0).
    let link = [0., 0., 0., 1., 0., 0., 0., 0., 0., 0., 1., 0_f32];
    let header = format!(
        "BEGIN_HEADER\r\nDATATYPE = 4D_SU3_GAUGE\r\nDIMENSION_1=1\nDIMENSION_2=1\nDIMENSION_3=1\nDIMENSION_4=1\n\
         CHECKSUM = {:x}\nFLOATING_POINT = IEEE32LITTLE\nEND_HEADER\n",
        1f32.to_bits().wrapping_mul(8)
    );
    user.save(
        "field",
        [header.into_bytes(), link.map(f32::to_le_bytes).concat().repeat(4)].concat(),
    );
    user.save("p.tao", "/include <qcd>\ndistributed su3 u[1, 1, 1, 1, 4]\nwrite u[0, 0, 0, 0, 3].[2, 0].im, det(u[0, 0, 0, 0, 1]).re");
    assert_eq!(user.troop("run p.tao --on model --mesh 1x1x1 --in u=field").ok(), "-1.0 1.0\n");
}

#[test]
fn a_variable_keeps_the_boundaries_and_ensemble_of_its_file() {
    let user = User::with(
        "/include <qcd>\ndistributed su3 u[2, 2, 2, 2, 4], v[2, 2, 2, 2, 4], w[2, 2, 2, 2, 4]
        load v from \"given\"; save v to \"v.nersc\"",
    );
    user.save("zero.tao", "/include <qcd>\ndistributed su3 u[2, 2, 2, 2, 4]");
    user.troop("run zero.tao --on model --out u=plain.nersc").ok();
    let plain = user.text("plain.nersc");
    let given =
        plain.replace("4 = PERIODIC", "4 = ANTIPERIODIC").replace("NUMBER = 0", "NUMBER = 7");
    assert!(given != plain);
    user.save("given", &given);
    let (line, outputs) = ("run p.tao --on model", "--out u=u.nersc --out w=w.nersc");
    user.troop(&format!("{line} --in u=given --max-cycles 0 --checkpoint saved"))
        .assert_fails(1, "--resume");
    for start in ["--in u=given", "--resume saved"] {
        user.troop(&format!("{line} {start} {outputs}")).ok();
        for (name, file) in [("u.nersc", &given), ("v.nersc", &given), ("w.nersc", &plain)] {
            assert!(user.open(name) == file.as_bytes(), "{name} after {start}");
        }
    }
}

#[test]
fn a_program_saves_and_loads_files_by_itself() {
    let source = "real x; integer i
        do i = 1, 2; x = node_id * i; save x to \"x\", i, \".npy\"; enddo
        load x from \"x1.npy\"; write x
        load x from \"x\", i, \".npy\"";
    let user = User::with(source);
    let outcome = user.troop("run p.tao --on model --mesh 2x1x1");
    outcome.assert_fails(1, "p.tao:4:9: cannot read x3.npy");
    assert_eq!((outcome.out.as_str(), user.files()), ("{0.0, 1.0}\n", 3));
}

#[test]
#[ignore = "needs the gauge fields in TROOP_DATA"]
fn real_files_give_their_published_plaquettes() {
    let user = User::new();
    user.fetch_gauge_field("l4444.npy");
    for name in ["lat.sample.l4444", "lat.sample.l4444.ildg"] {
        user.fetch_gauge_field(name);
        assert_published_plaquettes(
            &user.troop(&format!("run plaquette --on model --in u={name}")).ok(),
        );
        user.troop(&format!("convert {name} u.npy")).ok();
        assert!(user.open("u.npy") == user.open("l4444.npy"));
    }
    user.fetch_gauge_field("nersc.l8t4b3360");
    user.troop("convert nersc.l8t4b3360 u.ildg").ok();
    user.troop("convert u.ildg u.nersc").ok();
    let header = String::from_utf8_lossy(&user.open("u.nersc")[..400]).into_owned();
    let value = |key| header.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    let error = |key, published: f64| (value(key).parse::<f64>().unwrap() - published).abs();
    assert_eq!(value("CHECKSUM = "), "b379560a");
    assert!(error("LINK_TRACE = ", 0.005406083858) < 1e-12, "{header}");
    assert!(error("PLAQUETTE = ", 0.5038664469) < 1e-10, "{header}");
}

#[rstest]
fn a_name_of_another_format_is_refused_before_the_run(#[values("csv", "npz", "jpg")] name: &str) {
    let user = User::new();
    for (save, out) in [
        (format!("save u to \"u\", 7, \".{name}\""), "u".into()),
        (String::new(), format!("u.{name}")),
    ] {
        user.save("p.tao", format!("real u; write 1; {save}"));
        let outcome = user.troop(&format!("run p.tao --on model --out u={out}"));
        assert!(outcome.err.contains(&format!("no .{name} file can be written")), "{outcome:?}");
        assert!(outcome.status != Some(0) && outcome.out.is_empty() && user.files() == 1);
    }
}

#[test]
#[ignore = "fetches PyQUDA from PyPI"]
fn pyquda_reads_what_troop_writes_and_troop_what_it_does() {
    let (user, home) = (User::new(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("pyquda"));
    let run = |program: &Path, line: &str| {
        let mut command = Command::new(program);
        command.args(line.split(' ')).env("PYTHONPATH", user.path("pyquda-0.10.54/"));
        Outcome::of(command.current_dir(user.path(""))).ok()
    };
    Outcome::of(Command::new("python3").args(["-m", "venv"]).arg(&home)).ok();
    let python = home.join("bin/python");
    run(&python, "-m pip install --no-deps pyquda-utils==0.10.54.post0 mpi4py numpy");
    // The readers need one plain Python package of PyQUDA itself, whose build would need QUDA.
    run(&python, "-m pip download --no-deps pyquda==0.10.54");
    run(Path::new("tar"), "xf pyquda-0.10.54.tar.gz");
    user.save("reads.py", include_str!("python/pyquda_reads.py"));
    user.save("writes.py", include_str!("python/pyquda_writes.py"));

    run(&python, "writes.py");
    for line in ["nersc double.ildg", "npy double.milc", "ildg double.nersc"] {
        user.troop(&format!("convert double.{line}")).ok();
    }
    let header = String::from_utf8_lossy(&user.open("double.nersc")).into_owned();
    assert!(header.contains("ENSEMBLE_ID = beta 6\nSEQUENCE_NUMBER = 120\n"));
    let outputs =
        ["npy", "nersc", "ildg", "milc"].map(|it| format!("--out u=single.{it}")).join(" ");
    user.troop(&format!("run montecarlo --on model --set warmup=0 --set sweeps=5 {outputs}")).ok();
    run(&python, "reads.py single double");
}
