//! The addresses that names stand for.

use troop_object::{Module, Service, link};
use troop_spec::isa::Operand;

fn module(source: &str) -> Module {
    troop_object::asm::assemble(source, "test.zas".as_ref(), "1x1x1".parse().unwrap()).1.unwrap()
}

#[test]
fn a_label_keeps_what_is_added_to_it() {
    let program = module(
        "trap trap_on 1, @here + 2
         here: if_equal z0, 0, @here + 3
         jump z0, @here - 1
         -
         trap exit",
    )
    .program;
    assert_eq!(program.services[0], Service::TrapOn(1, Some(3)));
    assert_eq!(program.words[1].z.target, 4);
    assert_eq!(program.words[2].z.x, Operand::Immediate(0));
}

#[test]
fn a_variable_of_the_far_section_moves_with_it() {
    let main = module(".memory 32, 1000, 0\n.real big[1000] at 32\nadd z1, z0, big\ntrap exit");
    let library = module(".library\n.real small[64]\n-");
    let program = link(&[("main".into(), main), ("library".into(), library)]).unwrap();
    assert_eq!(program.symbol("big").unwrap().array.address, 96);
    assert_eq!(program.words[0].z.x, Operand::Immediate(96));
}
