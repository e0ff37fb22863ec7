use super::{syntax::*, *};
use crate::suite::assert_passes;

#[test]
fn the_reference_the_model_and_verilator_agree() {
    assert_passes("tao", 1..=6);
}

#[test]
fn the_reference_and_the_model_agree_on_more() {
    assert_passes("compiler", 7..=60);
}

#[test]
fn the_reference_and_the_model_agree_on_large_programs_and_meshes() {
    assert_passes("large", 1..=2 * LARGE_MESHES.len() as u64);
}

#[test]
fn translated_code_agrees_with_the_interpreter_and_verilator() {
    assert_passes("translator", 2..=6);
}

#[test]
fn the_programs_use_the_whole_core() {
    let text: String = (1..=60).map(|seed| generate(seed).to_string()).collect();
    let words = "constant distributed register matrix record subroutine call extract replace do while \
        if elseif else where elsewhere write assert pause any all none right left up down front back \
        node_x node_y node_z node_id nx nodes fma abs floor min max mod sqrt random complex re im \
        global_sum global_min global_max";
    let used: std::collections::HashSet<_> =
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let unused: Vec<_> = words.split(' ').filter(|word| !used.contains(word)).collect();
    assert_eq!(unused, [""; 0]);
}

#[test]
fn the_programs_results_can_tell_right_from_wrong() {
    let (mut reals, mut lost, mut failed, mut whole, mut exact) = (0, 0, 0, 0, 0);
    for program in (1..=120).map(generate) {
        let (trace, largest) = interpret(&program, Mesh::new([3, 2, 1]).unwrap());
        let text = trace.lines.concat();
        reals += text.matches('.').count();
        lost += text.matches("NaN").count() + text.matches("inf").count();
        failed += usize::from(text.ends_with(host::FAILURE));
        whole += usize::from(program.whole);
        exact += usize::from(program.whole && largest <= EXACT);
    }
    assert!(0 < lost && lost < reals / 50, "{lost} of {reals} results are not finite");
    assert!((1..12).contains(&failed), "{failed} programs fail");
    assert!(4 * exact > 3 * whole, "{exact} of {whole} programs of whole numbers are exact");
}

#[test]
fn the_reference_gives_the_result_that_the_rules_do() {
    let real = |name: &str, ty| Variable { name: name.into(), ty, role: Role::Register };
    let at = |index| Place::element("v", index);
    let remote = |way| Expr::from(1).with("+", Expr::Name(way));
    let then = vec![
        Statement::assign(at(remote("right")), Expr::call("global_sum", [Expr::Name("node_id")])),
        Statement::assign("x", Expr::Read(at(remote("up"))).with("-", Expr::Name("node_y"))),
    ];
    let body = vec![
        Statement::Where {
            condition: Expr::Name("node_x").with(">", 0),
            then,
            otherwise: vec![Statement::assign("x", 1)],
        },
        Statement::Write(vec![Expr::Read(at(1.into())), "x".into()]),
    ];
    let globals = vec![real("v", Type::Array(Type::Real.into(), vec![2])), real("x", Type::Real)];
    let program = Program { globals, body, ..Program::default() };
    let (trace, _) = interpret(&program, Mesh::new([3, 2, 1]).unwrap());
    let seen = "seen {14.0, 14.0, 0.0, 0.0, 14.0, 14.0} {1.0, 1.0, 0.0, -1.0, 14.0, 13.0}";
    assert_eq!(trace.lines, [seen, "exit"]);
}

#[test]
fn a_failing_program_shrinks_to_its_cause() {
    let pauses = |program: &Program| program.body.iter().any(|it| matches!(it, Statement::Pause));
    let program = (1..).map(generate).find(pauses).unwrap();
    assert_eq!(shrink(program, pauses).to_string(), "pause\n");
}

/// No change to the compiler may make ordinary code larger or slower unnoticed.
#[test]
fn the_programs_keep_to_their_budgets() {
    // Words and cycles at each level, and then the same under `--strict`.
    const BUDGETS: [[u64; 2]; 8] = [
        [86781, 288650],
        [39519, 135956],
        [40988, 119220],
        [43210, 111964],
        [96776, 312738],
        [48046, 156920],
        [50083, 138530],
        [52585, 130942],
    ];
    let mut costs = [[0; 2]; 8];
    for program in (1..=40).map(generate) {
        for (way, [words, cycles]) in costs.iter_mut().enumerate() {
            let mut options = Options::new(Mesh::new([3, 2, 1]).unwrap()).at(Level::ALL[way % 4]);
            options.strict = way >= 4;
            let compiled = stations::compile(&program.to_string(), &options).unwrap();
            *words += compiled.words.len() as u64;
            *cycles += host::run(&program, &compiled, &Backend::Model, Settings::default())
                .unwrap()
                .cycles;
        }
    }
    let is_kept = costs
        .as_flattened()
        .iter()
        .zip(BUDGETS.as_flattened())
        .all(|(cost, budget)| cost <= budget);
    assert!(is_kept, "if the cost is worth it, make these the budgets: {costs:?}");
}
