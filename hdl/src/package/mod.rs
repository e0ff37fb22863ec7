//! A block as others take it: its Verilog, a data sheet and a FuseSoC core.

mod comments;
mod sheet;

use troop_spec::ClusterConfig;

use crate::{
    Top, TopError,
    emit::{paths, print_block},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The blocks have no delays, but a test bench needs units, and tools complain of a design that has them in part.
const TIMESCALE: &str = "`timescale 1ns / 1ps\n";

impl Top {
    /// The name and text of each file that `troop emit` writes, the Verilog first. The name of every
    /// module begins with `prefix`, which may be empty.
    pub fn package(
        self,
        config: &ClusterConfig,
        prefix: &str,
    ) -> Result<Vec<(String, String)>, TopError> {
        let is_plain = prefix.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        if !is_plain || prefix.starts_with(|it: char| it.is_ascii_digit()) {
            return Err(TopError::Prefix(prefix.into()));
        }
        let (name, block) = (self.name, self.build(config)?);
        let design = print_block(&*block, &format!("{prefix}{name}"));
        let mut files = vec![
            (format!("{name}.v"), format!("{TIMESCALE}{}", design.verilog)),
            (format!("{name}.md"), sheet::sheet(self, config, &design, &paths(&*block))),
            (format!("{name}.core"), self.core(name, &design.top)),
        ];
        // FuseSoC takes only one core of a name into a design.
        if !prefix.is_empty() {
            files.push((format!("{}.core", design.top), self.core(&design.top, &design.top)));
        }
        Ok(files)
    }

    fn core(self, core: &str, module: &str) -> String {
        let Self { name, about, .. } = self;
        format!(
            "\
CAPI=2:
name: troop:hdl:{core}:{VERSION}
description: {about:?}

filesets:
  rtl:
    files: [{name}.v]
    file_type: verilogSource-2005

targets:
  default:
    filesets: [rtl]
    toplevel: {module}
  lint:
    description: Verilator's lint, with every warning
    filesets: [rtl]
    toplevel: {module}
    flow: lint
    flow_options:
      tool: verilator
      verilator_options: [-Wall]
"
        )
    }
}
