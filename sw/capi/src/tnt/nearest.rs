//! The test problem's functions.

use std::{
    ffi::{c_int, c_void},
    io::{self, Write},
    slice,
};

use troop_tnt::{
    Error, Farm, Result,
    nearest::{self, Metric, Problem},
};

use super::{ERROR, Words, answer, array, farm, given};

type Distance = unsafe extern "C" fn(usize, usize, *mut c_void) -> f64;

unsafe fn outputs<'a>(
    indices: *mut i64,
    distances: *mut f64,
    length: usize,
) -> Result<(&'a mut [i64], &'a mut [f64])> {
    let are_given = !indices.is_null() && !distances.is_null();
    // SAFETY: each has room for so many.
    given(are_given.then(|| unsafe {
        (slice::from_raw_parts_mut(indices, length), slice::from_raw_parts_mut(distances, length))
    }))
}

unsafe fn solve(
    points: *const f64,
    [n, d, m]: [usize; 3],
    indices: *mut i64,
    distances: *mut f64,
    farm: &Farm,
) -> Result<c_int> {
    nearest::check(n, m)?;
    // SAFETY: passed on to the caller.
    let (points, outputs) = unsafe { (array(points, n * d)?, outputs(indices, distances, n * m)?) };
    let worker = ["troop", "tnt", "work"].map(Into::into);
    Problem::new(points, d, m, Metric::Euclidean)?
        .solve(farm, &worker, outputs, |_| Ok(()))
        .map(|()| 0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_nearest(
    points: *const f64,
    n: usize,
    d: usize,
    m: usize,
    indices: *mut i64,
    distances: *mut f64,
    options: Words,
) -> c_int {
    // SAFETY: as the header says.
    answer(-1, || unsafe { solve(points, [n, d, m], indices, distances, &farm(options)?) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_neighbours(
    point: usize,
    n: usize,
    m: usize,
    distance: Option<Distance>,
    context: *mut c_void,
    indices: *mut i64,
    distances: *mut f64,
) -> c_int {
    answer(-1, || {
        nearest::check(n, m)?;
        // SAFETY: as the header says.
        let (distance, (indices, distances)) =
            (given(distance)?, unsafe { outputs(indices, distances, m) }?);
        // SAFETY: likewise.
        let found = nearest::neighbours(point, n, m, |a, b| unsafe { distance(a, b, context) });
        for ((length, other), cells) in found.into_iter().zip(distances.iter_mut().zip(indices)) {
            (*cells.0, *cells.1) = (length, other.into());
        }
        Ok(0)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tnt_nearest_idl(count: c_int, arguments: *const *mut c_void) -> c_int {
    let status = answer(-1, || {
        // SAFETY: as the header says.
        let &[n, d, m, workers, points, indices, distances] =
            unsafe { array(arguments, count.max(0) as usize) }?
        else {
            return Err(Error::Input("it takes seven arguments".into()));
        };
        // SAFETY: likewise.
        unsafe {
            let [n, d, m, workers] =
                [n, d, m, workers].map(|it| usize::try_from(*it.cast::<i64>()).ok());
            let farm = Farm::from_words(workers.map(|it| format!("--workers={it}").into()))?;
            solve(
                points.cast(),
                [n, d, m].map(Option::unwrap_or_default),
                indices.cast(),
                distances.cast(),
                &farm,
            )
        }
    });
    if status < 0 {
        let _ = ERROR.with_borrow(|error| {
            writeln!(io::stderr(), "tnt_nearest: {}", error.to_string_lossy())
        });
    }
    status
}
