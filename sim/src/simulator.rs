//! A design with pins to drive and a clock to turn.

use std::{path::Path, sync::Arc};

use troop_hdl::emit::{Design, Direction, Port};

use crate::{Error, Options, Result, Sdram, build, library::Instance, recording, waveform::Writer};

/// A port of the [`Simulator`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin(usize);

/// A design running under Verilator. Its inputs begin at zero, and time passes only in its calls.
/// If it has an SDRAM's pins, a model of the chip is on them.
pub struct Simulator {
    instance: Instance,
    ports: Vec<Port>,
    clock: Option<usize>,
    clocks: u64,
    can_record: bool,
    sdrams: Vec<Sdram>,
    /// After `instance`, which writes to it as it is dropped.
    waveform: Option<Arc<Writer>>,
}

impl Simulator {
    /// Powers `design` up, after building it if it is not in the cache.
    pub fn new(design: &Design, options: &Options) -> Result<Self> {
        recording::start(options, |options| {
            Self::load(&build::library(design, options)?, design.ports.clone(), options)
        })
    }

    pub(crate) fn load(library: &Path, ports: Vec<Port>, options: &Options) -> Result<Self> {
        let mut instance = Instance::load(library, ports.iter().map(|port| port.width))?;
        instance.settle();
        let clock = ports.iter().position(|port| port.name == "clock");
        let (sdrams, can_record) = (Sdram::attach(&ports, &mut instance), options.waves);
        Ok(Self { instance, ports, clock, clocks: 0, can_record, sdrams, waveform: None })
    }

    /// The port called `name`.
    pub fn pin(&self, name: &str) -> Result<Pin> {
        self.ports.iter().position(|port| port.name == name).map(Pin).ok_or_else(|| {
            let names: Vec<_> = self.ports.iter().map(|port| &port.name[..]).collect();
            Error::Design(format!("the design has no port `{name}`, only {}", names.join(", ")))
        })
    }

    /// Makes [`tick`](Self::tick) drive the port `name`, instead of `clock`.
    pub fn use_clock(&mut self, name: &str) -> Result<()> {
        let Pin(clock) = self.pin(name)?;
        if let Port { width: 1, direction: Direction::Input, .. } = self.ports[clock] {
            self.clock = Some(clock);
            return Ok(());
        }
        Err(Error::Design(format!("`{name}` cannot be a clock: it is not an input of one bit")))
    }

    /// Drives an input with as many low bits of `value` as it has.
    #[inline]
    pub fn poke(&mut self, pin: Pin, value: u64) {
        match self.ports[pin.0].width {
            ..=64 => self.instance.set(pin.0, 0, value),
            wide => {
                for at in 0..wide.div_ceil(32) {
                    self.instance.set(pin.0, at, value.unbounded_shr(32 * at as u32));
                }
            }
        }
    }

    /// A port's value, up to its low 64 bits, as of the last tick or [`settle`](Self::settle).
    #[inline]
    pub fn peek(&self, pin: Pin) -> u64 {
        match self.ports[pin.0].width {
            ..=64 => self.instance.get(pin.0, 0),
            _ => self.instance.get(pin.0, 0) | self.instance.get(pin.0, 1) << 32,
        }
    }

    /// Lets new inputs reach the outputs that depend on them without a clock.
    pub fn settle(&mut self) {
        self.instance.settle();
    }

    /// Runs for `clocks` rising edges, and stops just after the last.
    #[inline]
    pub fn tick(&mut self, clocks: u64) {
        self.clocks += clocks;
        if self.sdrams.is_empty() {
            return self.instance.tick(self.clock, clocks);
        }
        for _ in 0..clocks {
            self.sdrams.iter_mut().for_each(|sdram| sdram.before_edge(&mut self.instance));
            self.instance.tick(self.clock, 1);
        }
    }

    /// Its SDRAM chips, in the order of their ports.
    pub fn sdrams(&mut self) -> &mut [Sdram] {
        &mut self.sdrams
    }

    /// Fails from the moment that the design has broken a rule of an SDRAM's data sheet.
    pub fn check(&self) -> troop_bus::Result<()> {
        let violation = self.sdrams.iter().find_map(Sdram::violation);
        violation.map_or(Ok(()), |it| Err(troop_bus::Error::Link(it.to_string())))
    }

    /// The rising edges since power-up.
    pub fn clocks(&self) -> u64 {
        self.clocks
    }

    /// Feeds a pipeline one of `vectors` every clock, and gives for each the `outputs` that stand
    /// `latency` rising edges later.
    pub fn stream<const N: usize, const M: usize>(
        &mut self,
        inputs: [Pin; N],
        outputs: [Pin; M],
        latency: usize,
        vectors: impl IntoIterator<Item = [u64; N]>,
    ) -> impl Iterator<Item = [u64; M]> {
        let filling = latency.saturating_sub(1);
        let steps = vectors.into_iter().map(Some).chain((0..filling).map(|_| None));
        let results = steps.map(move |vector| {
            for (&pin, &value) in inputs.iter().zip(vector.iter().flatten()) {
                self.poke(pin, value);
            }
            if latency == 0 {
                self.settle()
            } else {
                self.tick(1)
            }
            outputs.map(|pin| self.peek(pin))
        });
        results.skip(filling)
    }

    /// Begins the simulation's one waveform: FST if `path` ends in `.fst`, and otherwise VCD. It is
    /// complete when the simulator is dropped.
    pub fn record(&mut self, path: &Path) -> Result<()> {
        self.check_recording()?;
        self.instance.record(self.waveform.insert(Writer::create(path)?.into()).descriptor(0));
        Ok(())
    }

    /// The same for simulators that run side by side, each with the name of its scope and its clock in hertz.
    /// The one file is complete when the last of them is dropped.
    pub fn record_together(parts: Vec<(&mut Self, String, u32)>, path: &Path) -> Result<()> {
        let (simulators, scopes): (Vec<_>, _) =
            parts.into_iter().map(|(it, scope, hz)| (it, (scope, hz))).unzip();
        simulators.iter().try_for_each(|it| it.check_recording())?;
        let writer = Arc::new(Writer::merging(path, scopes)?);
        for (at, it) in simulators.into_iter().enumerate() {
            it.instance.record(it.waveform.insert(writer.clone()).descriptor(at));
        }
        Ok(())
    }

    fn check_recording(&self) -> Result<()> {
        if self.waveform.is_some() {
            return Err(Error::Design("this simulator already has a waveform".into()));
        }
        if !self.can_record {
            return Err(Error::Design("this simulator was built without `Options::waves`".into()));
        }
        Ok(())
    }
}
