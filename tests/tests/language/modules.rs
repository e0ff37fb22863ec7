//! Modules, the linker and the assembler.

use rstest::rstest;
use troop_object::asm::{assemble, disassemble};
use troop_object::{Module, link};
use troop_tao::{EXAMPLES, Level};

use crate::{Run, on};

fn module(source: &str) -> (String, Module) {
    let module =
        troop_tao::compile_module(source, "part.tao".as_ref(), &on("2x1x1")).unwrap().program;
    ("part.iar".into(), Module::from_bytes(&module.to_bytes()).unwrap())
}

fn assembled(source: &str) -> Result<Module, String> {
    assemble(source, "part.zas".as_ref(), on("2x1x1").mesh).1.map_err(|error| error.to_string())
}

const MAIN: &str = "external subroutine scale(real v[300], integer by); external real total; external integer calls
    real v[300], small; integer i
    do i = 0, 299; v[i] = i + node_id; enddo
    small = 0.1
    call scale(v, 2)
    where (node_id == 1); call scale(v, 3); endwhere
    write v[299], total, calls, small";

const LIBRARY: &str = "real total, table[1000]; integer calls
    subroutine scale(real v[300], integer by)
      integer i
      do i = 0, 299; v[i] = v[i] * by; enddo
      table[999] = 0.25; total = total + v[1] + table[999]; calls = calls + 1
    end";

#[test]
fn linked_modules_run_in_either_order() {
    for sources in [[MAIN, LIBRARY], [LIBRARY, MAIN]] {
        let mut run = Run::of(link(&sources.map(module)).unwrap(), 0);
        assert_eq!(run.resume(), ["{598.0, 1800.0} {2.25, 16.5} 2 0.1"]);
    }
}

#[rstest]
#[case(&[MAIN], "no other module defines")]
#[case(&[LIBRARY], "main program")]
#[case(&[MAIN, MAIN, LIBRARY], "main program")]
#[case(&[MAIN, LIBRARY, LIBRARY], "part.iar and part.iar")]
#[case(&["external real total[2]; write total", LIBRARY], "real[2]")]
#[case(&["external subroutine g; subroutine f; call g; end; call f", "external subroutine f; subroutine g; call f; end"], "itself")]
fn the_linker_says_what_is_wrong(#[case] sources: &[&str], #[case] saying: &str) {
    let modules: Vec<_> = sources.iter().copied().map(module).collect();
    let message = link(&modules).unwrap_err().to_string();
    assert!(message.contains(saying), "{message}");
}

#[test]
fn what_is_disassembled_assembles_to_the_same() {
    let services = "real x; integer i; subroutine h; save x to \"x\", i, \".npy\"; end
        trap on overflow call h; seed 3; timer i; load x from \"a\\\"b\"; pause; assert (i > 0) \"text\"";
    for source in EXAMPLES.iter().map(|it| it.1).chain([MAIN, LIBRARY, services]) {
        for level in [Level::Debug, Level::Balanced] {
            let options = on("2x1x1").at(level);
            let before = troop_tao::compile_module(source, "".as_ref(), &options).unwrap().program;
            let after = assembled(&disassemble(&before)).unwrap();
            // What a module says of its source is left out.
            let essence = |mut module: Module| {
                (module.program.origins, module.program.files, module.program.debugging) =
                    Default::default();
                module
            };
            assert!(essence(before) == essence(after), "{source}");
        }
    }
}

#[test]
fn tao_calls_a_routine_in_assembly() {
    let routine = assembled(include_str!("../../../examples/horner.zas")).unwrap();
    let main = module(
        "external subroutine horner(real x, real c[4]); real x, c[4]
        x = 2 + node_id; c[0] = 1; c[1] = 2; c[2] = 3; c[3] = 4; call horner(x, c); write x",
    );
    assert_eq!(
        Run::of(link(&[main, ("horner".into(), routine)]).unwrap(), 0).resume(),
        ["{49.0, 142.0}"]
    );
}

#[rstest]
#[case("-\n")]
#[case("if_equal z0, z0, @on\n-\njump z0, z31\n-\non: -\n")]
fn a_routine_may_run_on_into_the_next(#[case] first: &str) {
    let source = format!(".routine first\n{first}.routine second\njump z0, z31\n-");
    let main = module("external subroutine first; call first; write 7");
    let program = link(&[main, ("two".into(), assembled(&source).unwrap())]).unwrap();
    assert_eq!(Run::of(program, 0).resume(), ["7"]);
}

#[rstest]
#[case("ad z1, z0, 1", "did you mean `add`?")]
#[case("add z32, z0, 1", "a register from z0 to z31")]
#[case("jump z0, @nowhere", "`nowhere` is not defined")]
#[case("add z1, z0, 512 [0] | - & load f2", "from -512 to 511")]
#[case("a: -\na: -", "`a` is already defined")]
fn a_wrong_line_of_assembly_is_named(#[case] source: &str, #[case] saying: &str) {
    let message = assembled(source).unwrap_err();
    assert!(message.contains(saying) && message.contains("--> part.zas:"), "{message}");
}
