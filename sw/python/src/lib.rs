//! `troop._native`, which the package in `troop/` wraps.

mod machine;
mod run;
mod tnt;

use pyo3::{create_exception, exceptions::PyException, prelude::*};
use troop_job::source::Failure;

create_exception!(troop, Error, PyException, "A job or its input has failed.");
create_exception!(
    troop,
    CompileError,
    Error,
    "A source makes no program; `file`, `line` and `column` say where."
);

/// The exception for an error, which may have begun as one.
fn exception(py: Python, error: anyhow::Error) -> PyErr {
    let convert = |error: anyhow::Error| -> PyResult<PyErr> {
        py.check_signals()?;
        let failure = match error.downcast::<Failure>() {
            Ok(failure) => failure,
            Err(error) => {
                return Ok(error
                    .downcast()
                    .unwrap_or_else(|other| Error::new_err(format!("{other:#}"))));
            }
        };
        let raised =
            CompileError::new_err(failure.to_string().trim_start_matches("error: ").to_owned());
        let (value, at) = (raised.value(py), failure.diagnostic.location.as_ref());
        value.setattr("file", at.map(|at| &at.file))?;
        value.setattr("line", at.map(|at| at.line))?;
        value.setattr("column", at.map(|at| at.column))?;
        Ok(raised)
    };
    convert(error).unwrap_or_else(|other| other)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        CompileError, Error,
        machine::Machine,
        run::run,
        tnt::{farm, has_journal, recall, record, search, work},
    };
}
