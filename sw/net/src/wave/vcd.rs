//! VCD, through `wellen`.

use std::io::Read;

use wellen::{
    Hierarchy, LoadOptions, SignalRef, WellenError,
    stream::{Filter, StreamError, StreamingWaveform},
};

use crate::wave::{
    Error, Timescale, Visitor, Waveform, attempts::Decoder, error::parsing, signals::Signals,
    text::Text,
};

pub fn read(file: impl Read, visit: Visitor<'_>) -> Result<Waveform, Error> {
    let (mut text, mut decoder) = (Text::new(file)?, None);
    let outcome = parsing(|| {
        let header = wellen::viewers::read_header(&mut text, &LoadOptions::default())?;
        let mut file = StreamingWaveform::from(header);
        let (signals, numbered) = declarations(file.hierarchy());
        let found = signals.finish().map_err(|error| StreamError::Callback(Some(error)))?;
        let decoder = decoder.insert(Decoder::new(found, timescale(file.hierarchy()), visit));
        let watched = Vec::from_iter(decoder.watched().map(|number| numbered[number]));
        file.stream_changes(Filter::include_signals(&watched), |time, signal, value| {
            let number = numbered.binary_search(&signal).unwrap_or(usize::MAX);
            let digits = value.to_bit_string().unwrap_or_default();
            decoder.change(time, number, digits.as_bytes()).map_err(|()| None)
        })
    });

    let damage = match outcome {
        Ok(Ok(())) => None,
        Ok(Err(StreamError::Callback(None))) => {
            return decoder.map(Decoder::abandon).ok_or(Error::CutOff);
        }
        Ok(Err(StreamError::Callback(Some(error)))) => return Err(error),
        Ok(Err(StreamError::Wellen(WellenError::UnknownFileFormat))) => {
            return Err(Error::OtherFormat);
        }
        Ok(Err(StreamError::Wellen(WellenError::Io(cause)))) => return Err(cause.into()),
        Ok(Err(StreamError::Wellen(WellenError::FailedToLoad(_, what)))) | Err(what) => Some(what),
    };
    match (decoder, damage, text.backwards) {
        (_, None, Some(line)) => Err(Error::Vcd { what: "time runs backwards".into(), line }),
        (Some(decoder), None, _) => Ok(decoder.finish(text.last_time(), text.is_cut_off())),
        // The last value lacks the name of its signal.
        (Some(decoder), Some(_), _) if text.is_at_end => Ok(decoder.finish(text.last_time(), true)),
        (_, what, _) => {
            let what = what.unwrap_or_default();
            let what = what.trim_start_matches("[vcd] ").escape_debug().take(200).collect();
            Err(Error::Vcd { what, line: text.line() })
        }
    }
}

/// The declarations, whose numbers are places in the sorted list beside them.
fn declarations(hierarchy: &Hierarchy) -> (Signals, Vec<SignalRef>) {
    let mut numbered = Vec::from_iter(hierarchy.all_vars().map(|it| hierarchy[it].signal_ref()));
    numbered.sort();
    numbered.dedup();
    let mut signals = Signals::default();
    hierarchy.all_scopes().for_each(|scope| signals.scope(hierarchy[scope].name(hierarchy)));
    for variable in hierarchy.all_vars().map(|it| &hierarchy[it]) {
        let name = variable.name(hierarchy);
        let scope = || {
            let path = variable.full_name(hierarchy);
            path.rsplit_once('.').map_or("", |(scope, _)| scope).to_owned()
        };
        let offset = variable.index().map_or(0, |index| index.lsb().min(index.msb()));
        let number = numbered.partition_point(|&it| it < variable.signal_ref());
        signals.variable(scope, name, (offset, variable.length(hierarchy).unwrap_or(0)), number);
    }
    (signals, numbered)
}

fn timescale(hierarchy: &Hierarchy) -> Timescale {
    let stated = hierarchy.timescale().and_then(|it| Some((it.factor, it.unit.to_exponent()?)));
    stated.map_or(Timescale::UNKNOWN, |(count, exponent)| Timescale::new(count, exponent))
}
