//! The largest machine, once.

use rand::Rng;
use troop_backend::Backend;
use troop_fields::{Array, Kind};
use troop_runtime::Stop;
use troop_spec::Mesh;

use crate::{seeded, stations};

const N: usize = 32;
const STEPS: usize = 12;
const RATE: f64 = 0.125;

fn diffuse(u: Vec<f64>) -> Vec<f64> {
    let point = |at: usize| {
        let neighbours = [N * N, N, 1].into_iter().flat_map(|stride| {
            let along = at / stride % N;
            [1, N - 1].map(|step| u[at - along * stride + (along + step) % N * stride])
        });
        u[at] + RATE * (neighbours.sum::<f64>() - 6.0 * u[at])
    };
    (0..u.len()).map(point).collect()
}

#[test]
#[ignore = "simulates 128 nodes under Verilator"]
fn the_tube_runs_heat_flow_as_the_model_and_the_host_do() {
    let mut options = troop_tao::Options::new(Mesh::new([2, 2, 32]).unwrap());
    let constants = [("n", N as f64), ("steps", STEPS as f64), ("rate", RATE)];
    options.constants = constants.map(|(name, value)| (name.into(), value.to_string())).into();
    let program =
        stations::compile(troop_tao::example("heat".as_ref()).unwrap(), &options).unwrap();
    let mut rng = seeded(1);
    let start: Vec<f32> = (0..N * N * N).map(|_| rng.random()).collect();
    let input = Array::new(Kind::Real, vec![N; 3], start.iter().map(|x| x.to_bits()).collect());

    let [rtl, model] = [Backend::Verilator, Backend::Model].map(|backend| {
        let mut machine = stations::load(&backend, &program, 0).unwrap();
        machine.write("u", &input).unwrap();
        let mut lines = Vec::new();
        while let Stop::Output(line) = machine.resume(u64::MAX).unwrap() {
            lines.push(line);
        }
        assert_eq!(machine.resume(0).unwrap(), Stop::Exit);
        (machine.read("u").unwrap(), lines, machine.counters())
    });
    assert!(rtl == model, "Verilator ends with {:?}, the model with {:?}", rtl.2, model.2);

    let expected = (0..STEPS).fold(start.into_iter().map(f64::from).collect(), |u, _| diffuse(u));
    let found = rtl.0.words().iter().map(|&bits| f64::from(f32::from_bits(bits)));
    let errors: Vec<_> = found.zip(expected).map(|(a, b)| (a - b).abs()).collect();
    println!(
        "{:?}, at most {:.1e} from the host",
        rtl.2,
        errors.iter().copied().fold(0.0, f64::max)
    );
    assert!(errors.iter().all(|&error| error < 1e-6));
}
