//! `troop regs`.

use anyhow::Result;

use crate::console;

/// Prints the register map
#[derive(clap::Args)]
pub struct Args {
    /// For which reader
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Md)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// LiteX's csr.csv
    Csv,
    /// CMSIS-SVD
    Svd,
    /// A C header
    C,
    /// Markdown
    Md,
}

pub fn execute(args: Args) -> Result<()> {
    console::print(match args.format {
        Format::Csv => troop_spec::export::litex_csv(),
        Format::Svd => troop_spec::export::svd(),
        Format::C => troop_spec::export::c_header(),
        Format::Md => troop_spec::export::registers_page(),
    })
}
