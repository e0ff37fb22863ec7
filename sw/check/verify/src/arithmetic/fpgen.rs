//! IBM's FPgen vectors, from the folder `fpgen` of `TROOP_DATA`.

use std::{env, fs, path::Path};

use troop_spec::isa::{Flags, MadOp};

use super::Outcome;

const SIGNALLING: u32 = 0x7fa0_0000;
const LEAST_NORMAL: u32 = 0x0080_0000;

/// The operands and published outcome of each nearest-even vector of `operation` that sets no trap.
pub fn vectors(operation: &str) -> Vec<(Vec<u32>, Outcome)> {
    let data = env::var_os("TROOP_DATA").expect("TROOP_DATA names the folder of public data");
    let files = fs::read_dir(Path::new(&data).join("fpgen")).unwrap();
    let text: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let prefix = format!("b32{operation} =0 ");
    let lines = text.lines().filter_map(|line| line.strip_prefix(&prefix));
    let vectors: Vec<_> =
        lines.filter(|it| !it.starts_with(char::is_lowercase)).map(parse).collect();
    assert!(!vectors.is_empty(), "there is no vector of {operation}");
    vectors
}

/// The flags that x86 raises, given `published` and our `oracle`. IEEE 754 lets them differ in two
/// ways, and nothing else is forgiven.
pub fn as_on_x86(operands: &[u32], published: Outcome, oracle: Outcome) -> Outcome {
    let has_nan = operands.iter().any(|&bits| f32::from_bits(bits).is_nan());
    let open = if published.bits << 1 == LEAST_NORMAL << 1 {
        // FPgen finds tininess before rounding.
        Flags::UNDERFLOW
    } else if has_nan {
        // It lets a quiet NaN hide a signalling one, and calls 0 × ∞ + a quiet NaN invalid.
        Flags::INVALID
    } else {
        Flags::NONE
    };
    Outcome { flags: Flags(published.flags.0 & !open.0 | oracle.flags.0 & open.0), ..published }
}

fn parse(line: &str) -> (Vec<u32>, Outcome) {
    let (operands, outcome) = line.split_once(" -> ").unwrap();
    let (result, letters) = outcome.split_once(' ').unwrap_or((outcome, ""));
    let flags = letters.trim().chars().fold(Flags::NONE, |flags, letter| {
        flags
            | match letter {
                'x' => Flags::INEXACT,
                'u' => Flags::UNDERFLOW,
                'o' => Flags::OVERFLOW,
                'i' => Flags::INVALID,
                'z' => Flags::DIVIDE_BY_ZERO,
                _ => panic!("no flag is called {letter} in {line}"),
            }
    });
    (operands.split_whitespace().map(number).collect(), Outcome { bits: number(result), flags })
}

fn number(text: &str) -> u32 {
    let magnitude = match text.trim_start_matches(['+', '-']) {
        "Q" => MadOp::NAN,
        "S" => SIGNALLING,
        "Zero" => 0,
        "Inf" => f32::INFINITY.to_bits(),
        finite => {
            let [leading, fraction, exponent] = finite.split(['.', 'P']).collect::<Vec<_>>()[..]
            else {
                panic!("{text} is no number")
            };
            let exponent = if leading == "1" { exponent.parse::<i32>().unwrap() + 127 } else { 0 };
            exponent.cast_unsigned() << 23 | u32::from_str_radix(fraction, 16).unwrap()
        }
    };
    u32::from(text.starts_with('-')) << 31 | magnitude
}
