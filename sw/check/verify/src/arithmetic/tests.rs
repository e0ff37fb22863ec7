use troop_spec::isa::MadOp;

use super::*;
use crate::suite::assert_passes;

const ONE: u32 = 0x3f80_0000;
const INFINITY: u32 = 0x7f80_0000;
const LEAST_NORMAL: u32 = 0x0080_0000;

fn plus(operands: [u32; 3]) -> Case {
    Case { operands, negate_b: false, negate_c: false }
}

fn minus(operands: [u32; 3]) -> Case {
    Case { negate_c: true, ..plus(operands) }
}

/// The oracle, the bare pipeline and the whole MAD must each give the stated outcomes.
fn check_everywhere(cases: &[(Case, Outcome)]) {
    for (case, outcome) in cases {
        assert_eq!(case.expected(), *outcome, "the oracle on {case}");
    }
    assert_eq!(check_fma_against(&FMA, cases.iter().copied()).unwrap(), cases.len() as u64);
    mad::check(cases, None).unwrap();
}

#[test]
fn two_million_cases_match_the_oracle() {
    assert_passes("fma", 1..=2_000_000 / CASES_A_SEED as u64);
}

#[test]
fn signs_and_masks_travel_with_their_operation() {
    assert_passes("mad", 1..=10);
}

#[test]
fn faults_of_other_units_are_absent() {
    let underflow = Flags::UNDERFLOW | Flags::INEXACT;
    let cases = [
        // A product keeps the sign of its zero.
        (minus([0, 0x998a_3664, 0]), 0x8000_0000, Flags::NONE),
        // Exact cancellation gives +0.
        (plus([0x8080_0000, ONE, LEAST_NORMAL]), 0, Flags::NONE),
        // Tiny after rounding, though the result is normal; and then only before rounding.
        (minus([LEAST_NORMAL, 0x3f7f_ffff, 0]), LEAST_NORMAL, underflow),
        (minus([0x007f_ffff, 0x3f80_0001, 0]), LEAST_NORMAL, Flags::INEXACT),
        // 1 × 1.5 − 2 must be normalised.
        (minus([ONE, 0x3fc0_0000, 0x4000_0000]), 0xbf00_0000, Flags::NONE),
        (plus([0, INFINITY, MadOp::NAN]), MadOp::NAN, Flags::NONE),
        (plus([0, INFINITY, ONE]), MadOp::NAN, Flags::INVALID),
        (plus([MadOp::NAN, ONE, INFINITY + 1]), MadOp::NAN, Flags::INVALID),
    ];
    check_everywhere(&cases.map(|(case, bits, flags)| (case, Outcome { bits, flags })));
}

#[test]
fn a_wrong_flag_is_caught_with_its_operands() {
    let wrong = (minus([ONE, ONE, 0]), Outcome { bits: ONE, flags: Flags::INEXACT });
    assert_eq!(
        check_fma_against(&FMA, [wrong].into_iter()).unwrap_err().to_string(),
        "0x3f800000 * 0x3f800000 - 0x00000000 gives 0x3f800000 [], not 0x3f800000 [inexact]"
    );
    assert!(mad::check(&[wrong], None).is_err());
}

#[test]
fn the_cases_reach_every_corner_and_the_oracle_agrees_with_the_host() {
    let mut reached = std::collections::BTreeMap::new();
    for case in cases(0).take(CASES_A_SEED) {
        let [a, b, c] = case.operands.map(f32::from_bits);
        let (b, c) = (if case.negate_b { -b } else { b }, if case.negate_c { -c } else { c });
        let (Outcome { bits, flags }, host) = (case.expected(), a.mul_add(b, c));
        assert_eq!(bits, if host.is_nan() { MadOp::NAN } else { host.to_bits() }, "{case}");

        let product = f64::from(a) * f64::from(b);
        let sum = product + f64::from(c);
        let halfway = host.is_normal() && sum.to_bits() << 35 == 1 << 63;
        let exact = sum - product == f64::from(c) && sum - f64::from(c) == product;
        let least = host.abs() == f32::MIN_POSITIVE;
        let corners = [
            ("invalid", flags == Flags::INVALID),
            ("overflow", flags.intersects(Flags::OVERFLOW)),
            ("largest", host.abs() == f32::MAX && flags == Flags::INEXACT),
            ("exact subnormal", host.is_subnormal() && flags == Flags::NONE),
            ("inexact subnormal", host.is_subnormal() && flags != Flags::NONE),
            ("rounded to zero", host == 0.0 && flags != Flags::NONE),
            ("tiny but normal", least && flags.intersects(Flags::UNDERFLOW)),
            (
                "tiny only before rounding",
                least && flags == Flags::INEXACT && sum.abs() < host.abs().into(),
            ),
            ("cancelled to zero", c != 0.0 && sum == 0.0),
            ("cancelled by 24 bits", sum != 0.0 && sum.abs() * 16_777_216.0 < product.abs()),
            ("tie", halfway && exact),
            ("tie but for the sticky bit", halfway && !exact),
        ];
        for (corner, met) in corners {
            *reached.entry(corner).or_insert(0) += u32::from(met);
        }
    }
    assert!(reached.values().all(|&count| count >= 50), "{reached:#?}");
}

#[cfg(target_arch = "x86_64")]
#[test]
#[expect(unsafe_code, reason = "Rust has no other way to the processor's flags")]
fn the_oracles_flags_are_this_processors() {
    const ALL_MASKED: u32 = 0x1f80;
    assert!(is_x86_feature_detected!("fma"), "this test needs a processor with FMA");
    for Case { operands, .. } in cases(0).take(CASES_A_SEED) {
        let [a, b, c] = operands.map(f32::from_bits);
        let (mut status, mut saved) = (ALL_MASKED, 0u32);
        // SAFETY: the instruction exists, both pointers are to live words, and the block puts the
        // control register back as it found it.
        unsafe {
            std::arch::asm!(
                "stmxcsr [{saved}]",
                "ldmxcsr [{status}]",
                "vfmadd231ss {c}, {a}, {b}",
                "stmxcsr [{status}]",
                "ldmxcsr [{saved}]",
                saved = in(reg) &raw mut saved,
                status = in(reg) &raw mut status,
                a = in(xmm_reg) a,
                b = in(xmm_reg) b,
                c = inout(xmm_reg) c => _,
            );
        }
        // The flags lie in our order, around one for subnormal operands.
        let flags = Flags((status & 1 | status >> 1 & 0b11110) as u8);
        assert_eq!(oracle::fma(operands).flags, flags, "{operands:#010x?}");
    }
}

#[test]
#[ignore = "reads IBM's FPgen vectors from TROOP_DATA"]
fn fpgen_vectors_match_on_the_pipeline_and_the_whole_mad() {
    type Form = fn(&[u32]) -> Case;
    let forms: [(&str, Form); 4] = [
        ("*+", |x| plus([x[0], x[1], x[2]])),
        ("+", |x| plus([x[0], ONE, x[1]])),
        ("-", |x| minus([x[0], ONE, x[1]])),
        ("*", |x| minus([x[0], x[1], 0])),
    ];
    for (operation, form) in forms {
        let (mut cases, mut other_flags) = (Vec::new(), 0);
        for (operands, published) in fpgen::vectors(operation) {
            let case = form(&operands);
            let expected = fpgen::as_on_x86(&operands, published, case.expected());
            other_flags += usize::from(expected != published);
            cases.push((case, expected));
        }
        check_everywhere(&cases);
        println!("{operation}: {} vectors, {other_flags} with x86's choice of flag", cases.len());
    }
}
