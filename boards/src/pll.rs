//! Sets a vendor's PLL for a frequency.

use crate::{Chip, Error, Family, Result};

/// One setting of a PLL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pll {
    pub family: Family,
    device: &'static str,
    oscillator_mhz: f64,
    /// From the oscillator down to the phase detector.
    input: u32,
    /// From the VCO down to the phase detector.
    feedback: u32,
    /// From the VCO down to the clock.
    output: u32,
    /// It also gives `late_0`, a copy of the clock that begins half a period after it, and that each
    /// pulse of `step_0` delays further. Only an ECP5's can.
    pub has_late_clock: bool,
}

/// A primitive as Verilog instantiates it. Its ports join `oscillator`, `clock` and `locked`.
struct Cell {
    attributes: &'static str,
    name: &'static str,
    parameters: Vec<(&'static str, String)>,
    /// The first of each is the oscillator, and the clock; the second output is the lock.
    inputs: Vec<(&'static str, &'static str)>,
    outputs: Vec<(&'static str, &'static str)>,
}

impl Pll {
    /// The fastest setting that is no faster than `wish_mhz`, within the data sheet's limits.
    pub fn nearest(chip: &Chip, oscillator_mhz: f64, wish_mhz: f64) -> Result<Self> {
        let (family, device) = (chip.family, chip.pll_device);
        let (detector, vco, slowest, outputs): (_, _, _, Vec<u32>) = match family {
            Family::Ecp5 => (10.0..=400.0, 400.0..=800.0, 3.125, (1..=128).collect()),
            Family::Ice40 => (10.0..=133.0, 533.0..=1066.0, 16.0, vec![2, 4, 8, 16, 32, 64]),
            // What both dies allow.
            Family::Gowin => {
                (3.0..=400.0, 500.0..=1200.0, 4.0, vec![2, 4, 8, 16, 32, 48, 64, 80, 96, 112, 128])
            }
        };
        // Gowin's loop runs through the output's divider.
        let most_feedback = if family == Family::Gowin { 64 } else { 128 };
        let loops =
            (1..=16).flat_map(|input| (1..=most_feedback).map(move |feedback| (input, feedback)));
        let settings = loops.flat_map(|(input, feedback)| {
            let with = move |&output: &u32| Self {
                family,
                device,
                oscillator_mhz,
                input,
                feedback: if family == Family::Gowin { feedback * output } else { feedback },
                output,
                has_late_clock: false,
            };
            outputs.iter().map(with)
        });
        let sound = settings.filter(|it| {
            detector.contains(&it.detector_mhz())
                && vco.contains(&it.vco_mhz())
                && it.mhz() >= slowest
        });
        // Of equals, the faster detector has less jitter, and mid-range leaves the VCO most margin.
        let off_centre = |it: &Self| (2.0 * it.vco_mhz() - vco.start() - vco.end()).abs() as u32;
        let slow_enough = sound.filter(|it| it.mhz() <= wish_mhz + 0.005);
        slow_enough.min_by_key(|it| (!it.hz(), it.input, off_centre(it))).ok_or_else(|| {
            Error::Choice(format!("the PLL gives {slowest} MHz at least, not {wish_mhz}"))
        })
    }

    fn detector_mhz(&self) -> f64 {
        self.oscillator_mhz / f64::from(self.input)
    }

    fn vco_mhz(&self) -> f64 {
        self.detector_mhz() * f64::from(self.feedback)
    }

    pub fn mhz(&self) -> f64 {
        self.vco_mhz() / f64::from(self.output)
    }

    pub fn hz(&self) -> u32 {
        (self.mhz() * 1e6).round() as u32
    }

    /// The steps that delay the late clock by a whole period. Each is an eighth of the VCO's.
    pub fn phases(&self) -> u32 {
        8 * self.output
    }

    fn cell(&self) -> Cell {
        let mut cell = self.plain_cell();
        if self.has_late_clock {
            // In steps, on top of the count at which the divider is in phase.
            let late = 8 * (self.output - 1) + self.phases() / 2;
            cell.parameters.extend([
                ("CLKOS2_ENABLE", "\"ENABLED\"".into()),
                ("CLKOS2_DIV", self.output.to_string()),
                ("CLKOS2_CPHASE", (late / 8).to_string()),
                ("CLKOS2_FPHASE", (late % 8).to_string()),
                ("DPHASE_SOURCE", "\"ENABLED\"".into()),
            ]);
            // These choose CLKOS2, and to delay it.
            cell.inputs.extend([
                ("PHASESEL1", "1'b0"),
                ("PHASESEL0", "1'b1"),
                ("PHASEDIR", "1'b0"),
            ]);
            cell.inputs.extend([("PHASESTEP", "step_0"), ("PHASELOADREG", "1'b0")]);
            cell.outputs.push(("CLKOS2", "late_0"));
        }
        cell
    }

    fn plain_cell(&self) -> Cell {
        let (word, number) = (|text| format!("\"{text}\""), |value: u32| value.to_string());
        match self.family {
            // The first output only closes the loop, which leaves the second free to divide finely.
            Family::Ecp5 => Cell {
                attributes: "(* ICP_CURRENT = \"12\", LPF_RESISTOR = \"8\", \
                             MFG_ENABLE_FILTEROPAMP = \"1\", MFG_GMCREF_SEL = \"2\" *)\n",
                name: "EHXPLLL",
                parameters: vec![
                    ("CLKI_DIV", number(self.input)),
                    ("FEEDBK_PATH", word("CLKOP")),
                    ("CLKFB_DIV", number(1)),
                    ("CLKOP_ENABLE", word("ENABLED")),
                    ("CLKOP_DIV", number(self.feedback)),
                    ("CLKOP_CPHASE", number(self.feedback - 1)),
                    ("CLKOS_ENABLE", word("ENABLED")),
                    ("CLKOS_DIV", number(self.output)),
                    ("CLKOS_CPHASE", number(self.output - 1)),
                ],
                inputs: vec![
                    ("CLKI", "oscillator"),
                    ("CLKFB", "feedback"),
                    ("RST", "1'b0"),
                    ("STDBY", "1'b0"),
                ],
                outputs: vec![("CLKOS", "clock"), ("LOCK", "locked"), ("CLKOP", "feedback")],
            },
            Family::Ice40 => {
                let bands = [0.0, 17.0, 26.0, 44.0, 66.0, 101.0];
                let filter = bands.iter().filter(|&&from| self.detector_mhz() >= from).count();
                Cell {
                    attributes: "",
                    name: "SB_PLL40_PAD",
                    parameters: vec![
                        ("FEEDBACK_PATH", word("SIMPLE")),
                        ("DIVR", format!("4'd{}", self.input - 1)),
                        ("DIVF", format!("7'd{}", self.feedback - 1)),
                        ("DIVQ", format!("3'd{}", self.output.ilog2())),
                        ("FILTER_RANGE", format!("3'd{filter}")),
                    ],
                    inputs: vec![
                        ("PACKAGEPIN", "oscillator"),
                        ("RESETB", "1'b1"),
                        ("BYPASS", "1'b0"),
                    ],
                    outputs: vec![("PLLOUTGLOBAL", "clock"), ("LOCK", "locked")],
                }
            }
            Family::Gowin => Cell {
                attributes: "",
                name: "rPLL",
                parameters: vec![
                    ("DEVICE", word(self.device)),
                    ("FCLKIN", format!("\"{}\"", self.oscillator_mhz)),
                    ("IDIV_SEL", number(self.input - 1)),
                    ("FBDIV_SEL", number(self.feedback / self.output - 1)),
                    ("ODIV_SEL", number(self.output)),
                    ("CLKFB_SEL", word("internal")),
                ],
                inputs: vec![
                    ("CLKIN", "oscillator"),
                    ("CLKFB", "1'b0"),
                    ("RESET", "1'b0"),
                    ("RESET_P", "1'b0"),
                    ("FBDSEL", "6'd0"),
                    ("IDSEL", "6'd0"),
                    ("ODSEL", "6'd0"),
                    ("PSDA", "4'd0"),
                    ("DUTYDA", "4'd0"),
                    ("FDLY", "4'd0"),
                ],
                outputs: vec![("CLKOUT", "clock"), ("LOCK", "locked")],
            },
        }
    }

    /// The primitive, between the nets `oscillator`, `clock` and `locked`.
    pub fn instance(&self) -> String {
        let Cell { attributes, name, parameters, inputs, outputs } = self.cell();
        let join = |name, value| format!("    .{name}({value})");
        let parameters: Vec<_> = parameters.iter().map(|(name, is)| join(*name, &**is)).collect();
        let ports: Vec<_> = inputs.iter().chain(&outputs).map(|&(at, net)| join(at, net)).collect();
        let wires = if self.family == Family::Ecp5 { "wire feedback;\n" } else { "" };
        let (parameters, ports) = (parameters.join(",\n"), ports.join(",\n"));
        format!("{wires}{attributes}{name} #(\n{parameters}\n) pll (\n{ports}\n);")
    }

    /// A module to simulate in the primitive's place. It is always locked and passes the oscillator
    /// on, so that a simulator's clock is the design's.
    pub fn stand_in(&self) -> String {
        let Cell { name, parameters, inputs, outputs, .. } = self.cell();
        let parameters: Vec<_> =
            parameters.iter().map(|(name, is)| format!("parameter {name} = {is}")).collect();
        let ports = inputs.iter().map(|(port, net)| {
            let bits = net.split_once('\'').and_then(|it| it.0.parse().ok()).unwrap_or(1);
            format!("input [{}:0] {port}", bits - 1)
        });
        let ports = ports.chain(outputs.iter().map(|(port, _)| format!("output {port}")));
        let (parameters, ports) = (parameters.join(", "), Vec::from_iter(ports).join(", "));
        let (oscillator, clock, locked) = (inputs[0].0, outputs[0].0, outputs[1].0);
        format!(
            "module {name} #({parameters}) ({ports});\n    assign {clock} = {oscillator};\n    \
             assign {locked} = 1'b1;\nendmodule\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ice40_settings_are_those_of_icepll() {
        // DIVR, DIVF, DIVQ and FILTER_RANGE from `icepll -i IN -o OUT`.
        for (from, to, expected) in [
            (12.0, 96.0, ["4'd0", "7'd63", "3'd3", "3'd1"]),
            (48.0, 60.0, ["4'd0", "7'd19", "3'd4", "3'd4"]),
            (48.0, 100.0, ["4'd2", "7'd49", "3'd3", "3'd1"]),
            (48.0, 150.0, ["4'd1", "7'd24", "3'd2", "3'd2"]),
        ] {
            let cell = Pll::nearest(&"iCE40UP5K-SG48".parse().unwrap(), from, to).unwrap().cell();
            assert_eq!(Vec::from_iter(cell.parameters[1..].iter().map(|it| &it.1)), expected);
        }
    }

    #[test]
    fn gowin_settings_give_the_clocks_of_the_data_sheets_formula() {
        let chip = "GW1NR-LV9QN88PC6/I5".parse().unwrap();
        for mhz in [27.0, 36.0, 54.0, 81.0] {
            let cell = Pll::nearest(&chip, 27.0, mhz).unwrap().cell();
            let [input, feedback, output] =
                [2, 3, 4].map(|at| cell.parameters[at].1.parse::<f64>().unwrap());
            assert_eq!(27.0 * (feedback + 1.0) / (input + 1.0), mhz);
            assert!((400.0..=1200.0).contains(&(mhz * output)) && 27.0 / (input + 1.0) >= 3.0);
        }
    }

    #[test]
    fn the_late_clock_has_litexs_setting_for_180_degrees() {
        // LiteX's ECP5PLL gives CPHASE and FPHASE these values for dividers of 6 and 7.
        for (mhz, output, expected) in [(100.0, 6, ["8", "0"]), (85.72, 7, ["9", "4"])] {
            let pll =
                Pll { has_late_clock: true, ..Pll::nearest(&Chip::largest(), 25.0, mhz).unwrap() };
            let parameters = std::collections::HashMap::<_, _>::from_iter(pll.cell().parameters);
            let found = ["CLKOS2_CPHASE", "CLKOS2_FPHASE"].map(|name| &parameters[name][..]);
            assert_eq!((pll.output, found), (output, expected));
        }
    }

    #[test]
    fn an_ecp5_clock_is_never_faster_than_asked_and_within_three_percent() {
        for wish in 25..=130 {
            let (wish, pll) = (f64::from(wish), Pll::nearest(&Chip::largest(), 25.0, wish.into()));
            assert!((0.97 * wish..=wish + 0.005).contains(&pll.unwrap().mhz()), "{wish}");
        }
        assert_eq!(Pll::nearest(&Chip::largest(), 25.0, 80.0).unwrap().hz(), 80_000_000);
    }
}
